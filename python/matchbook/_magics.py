"""%sql and the kernel's own magics, in IPython."""

import re
from collections.abc import Callable

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope, no_var_expand

from matchbook._cell import Cell, Table
from matchbook._messages import ask
from matchbook._session import Session

SQL_HELP = "Runs Spark SQL and Matchbook's magics. The result is the DataFrame _sqldf.\n\n%sql SQL\n%%sql"
MAGIC = re.compile(r"(%%?)(\w+)\s")


class Magics:
    def __init__(self, shell: InteractiveShell, session: Callable[[], Session]) -> None:
        self._shell = shell
        self._session = session
        self._names: set[str] = set()

    def register(self) -> None:
        self._add("sql", SQL_HELP)
        for name, text in ask(self._session(), "magics_request")["magics"].items():
            if self._shell.find_line_magic(name) is None:  # type: ignore[no-untyped-call]
                self._add(name, text)

        @context_matcher(identifier="matchbook")  # type: ignore[untyped-decorator]
        def complete(context: CompletionContext) -> SimpleMatcherResult:
            return self._complete(context)

        self._shell.Completer.custom_matchers.append(complete)

    def _add(self, name: str, text: str) -> None:
        def magic(line: str, cell: str | None = None, *, local_ns: dict[str, object] | None = None) -> Table | None:
            # The server gets the text as it was typed, so that an error's line is the editor's.
            code = f"%{name} {line}" if cell is None else f"%%{name} {line}\n{cell}"
            variables = {**self._shell.user_ns, **(local_ns or {})}
            return Cell(self._shell, self._session(), variables).run(code)

        magic.__doc__ = text
        # ${key} and {{ SQL }} are the server's to replace.
        self._shell.register_magic_function(no_var_expand(needs_local_scope(magic)), "line_cell", name)
        self._names.add(name)

    def _complete(self, context: CompletionContext) -> SimpleMatcherResult:
        if self._is_ours(context.full_text, "%%"):
            earlier = context.full_text.split("\n")[: context.cursor_line]
            code = context.full_text
            cursor = sum(len(line) + 1 for line in earlier) + context.cursor_position
        elif self._is_ours(context.text_until_cursor, "%"):
            code = context.line_with_cursor
            cursor = context.cursor_position
        else:
            return {"completions": []}

        reply = ask(self._session(), "complete_request", code=code, cursor_pos=cursor)
        matches = reply["metadata"]["_jupyter_types_experimental"]
        return {
            "completions": [SimpleCompletion(match["text"], type=match["type"]) for match in matches],
            "matched_fragment": code[reply["cursor_start"] : cursor],
            "suppress": True,
            "ordered": True,
        }

    def _is_ours(self, code: str, prefix: str) -> bool:
        found = MAGIC.match(code.lstrip())
        return found is not None and found[1] == prefix and found[2] in self._names
