package kafka

import (
	"strings"
	"testing"
)

func TestJAAS(t *testing.T) {
	for options, want := range map[string]string{
		`username="ann" password="a b";`:                           "a b",
		`username='ann' password='say "hi"';`:                      `say "hi"`,
		`password="it's" username=ann;`:                            "it's",
		`username=ann password=pa$$-wörd_1.0 ;`:                    "pa$$-wörd_1.0",
		`username=ann password='\'\\\t\101\477\q';`:                "'\\\tA'7q",
		`username=ann password="a;b//c/*d*/";`:                     "a;b//c/*d*/",
		`username=ann password="username='bob'";`:                  "username='bob'",
		`username=ann password="";`:                                "",
		`username=ann password=old password=new;`:                  "new",
		`username = ann "password" = x /* password="old" */;`:      "x",
		"username=ann\n// password='old'\n\tpassword='x'; // done": "x",
		`username=ann password="no semicolon"`:                     "no semicolon",
	} {
		got, err := parseJAAS("org.apache.kafka.common.security.plain.PlainLoginModule Required " + options)
		if err != nil || got["username"] != "ann" || got["password"] != want {
			t.Errorf("%s gives %q, %v", options, got, err)
		}
	}
}

func TestJAASThatIsRefused(t *testing.T) {
	for _, config := range []string{
		`;`,
		`password="hush";`,
		`Module needed password="hush";`,
		`Module required password="hush;`,
		`Module required password=hush!;`,
		`Module required password=hush/more;`,
		`Module required password="hush" username;`,
		`Module required password="hush"; Module required;`,
	} {
		if _, err := parseJAAS(config); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gives %v", config, err)
		}
	}
}
