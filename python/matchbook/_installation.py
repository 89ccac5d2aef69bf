"""What pip recorded when it installed the wheel."""

import json
import shutil
from importlib import metadata

DISTRIBUTION = "matchbook-sql"


def program() -> str:
    """Returns the path of the program that came with this package, or else of the one on the PATH."""
    for distribution in metadata.distributions(name=DISTRIBUTION):
        for file in distribution.files or []:
            if file.name in ("matchbook", "matchbook.exe"):
                return str(file.locate())
    found = shutil.which("matchbook")
    if found is None:
        raise FileNotFoundError("The program matchbook is neither installed with this package nor on the PATH.")
    return found


def spark_install_command() -> str:
    """Returns the command that installs what matchbook.spark() needs."""
    for full in metadata.distributions(name="pyspark"):
        # pyspark-client would overwrite its files.
        return f'pip install "pyspark[connect]=={full.version}" "pandas<3"'
    for distribution in metadata.distributions(name=DISTRIBUTION):
        recorded = distribution.read_text("direct_url.json")
        if recorded is not None:
            return f'pip install "{_with_extra(recorded)}"'
    return "pip install \".[spark]\", in Matchbook's folder"


def _with_extra(direct_url: str) -> str:
    """Returns a requirement that names the package's source, since an index knows nothing of its name."""
    from urllib.request import url2pathname  # slow to import

    source = json.loads(direct_url)
    url: str = source["url"]
    if "vcs_info" in source:
        url = "{vcs}+{url}@{commit_id}".format(url=url, **source["vcs_info"])
    if url.startswith("file:///"):
        return url2pathname(url.removeprefix("file://")) + "[spark]"
    return f"{DISTRIBUTION}[spark] @ {url}"
