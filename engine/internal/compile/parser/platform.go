package parser

import (
	"regexp"
	"strings"
	"sync"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
)

// The grammar leaves out what only Databricks' platform, or a writer of Iceberg, gives a meaning to. Once a text has
// failed to parse, its tokens are searched for such syntax, so that it is refused by name.

// platformSyntax is some of that syntax.
type platformSyntax struct {
	// pattern matches tokens in upper case, with a space after each. A string is a lone quote, and ^ is the start
	// of a statement. Its groups, together, are the name of the feature.
	pattern string
	hint    string
}

const (
	noAccessControl = "Whoever can read the warehouse's files can use its tables."
	noPipelines     = "Write CREATE OR REPLACE TABLE ... AS, MERGE or COPY INTO, and run it again to refresh the table."
	onlyReads       = "Iceberg tables can only be read. Change them through Spark, with %connect."
	noCloud         = "Read and write files by their paths."

	orReplace  = `(?:OR (?:REPLACE|REFRESH) )?`
	objectVerb = `(CREATE|ALTER|DROP|DESC|DESCRIBE|REFRESH|COMMENT ON) ` + orReplace
	alterTable = `^(ALTER (?:TABLE|VIEW)) .*?`
)

var platformSyntaxes = []platformSyntax{
	{`^(DENY|SHOW GRANTS|SHOW USERS|SHOW GROUPS|(?:CREATE|ALTER|DROP) GROUP) `, noAccessControl},
	{`^(MSCK REPAIR) .*? (PRIVILEGES) `, noAccessControl},
	{`^ALTER .*? ((?:SET )?OWNER) TO `, noAccessControl},
	{`^(?:CREATE|ALTER) .*? (?:WITH|SET|DROP) (ROW FILTER) `, noAccessControl},
	{`^ALTER .*? ((?:SET|DROP) MASK) `, noAccessControl},
	{`^(?:CREATE|REPLACE|ALTER) .*? [^,(]+ (MASK) \w`, noAccessControl},
	{`^(?:` + objectVerb + `(POLICY)|(SHOW (?:EFFECTIVE )?POLICIES)) `, noAccessControl},
	{`^(?:ALTER .*? ((?:UN)?SET TAGS) \(|((?:UN)?SET TAG) ON) `, "Keep such notes in COMMENT or TBLPROPERTIES."},

	{`^` + objectVerb + `((?:EXTERNAL )?VOLUME|EXTERNAL LOCATION|(?:STORAGE |SERVICE )?CREDENTIAL) `, noCloud},
	{`^(SHOW (?:VOLUMES|EXTERNAL LOCATIONS|(?:STORAGE |SERVICE )?CREDENTIALS)) `, noCloud},
	{`^(LIST|PUT|GET|REMOVE) ' `, noCloud},
	{`^(?:COPY|CREATE) .*? (WITH) \( (CREDENTIAL|ENCRYPTION) `, noCloud},
	{`^` + objectVerb + `(SHARE|RECIPIENT|PROVIDER|CONNECTION|SERVER|FOREIGN (?:CATALOG|SCHEMA|TABLE)) `, ""},
	{`^(SHOW (?:SHARES|RECIPIENTS|PROVIDERS|CONNECTIONS|ALL IN SHARE)|SET RECIPIENT) `, ""},
	{`^(CREATE CATALOG) .*? (USING SHARE) `, ""},

	{`^` + objectVerb + `(?:TEMPORARY |TEMP |PRIVATE )?(MATERIALIZED VIEW|STREAMING TABLE) `, noPipelines},
	{`^(CREATE) ` + orReplace + `(?:TEMPORARY |TEMP )?((?:STREAMING |INCREMENTAL )?LIVE (?:TABLE|VIEW)) `, noPipelines},
	{`^(APPLY CHANGES|AUTO CDC) INTO `, noPipelines},
	{`^(CREATE|REMOVE) (WIDGET) `, "Write DECLARE name = value, and use it as :name."},

	{`^(CACHE SELECT) `, "Write CACHE TABLE name AS SELECT ..."},
	{`^(FSCK REPAIR TABLE|REORG TABLE|UNDROP|SHOW TABLES DROPPED|SYNC (?:TABLE|SCHEMA)) `, ""},
	{`^(GENERATE) \S+ FOR TABLE `, ""},
	{`^(CREATE|DROP) (BLOOMFILTER INDEX) `, ""},
	{`^(VACUUM) .*? (USING INVENTORY) `, ""},
	{`^ANALYZE .*? (COMPUTE (?:DELTA STATISTICS|STORAGE METRICS)|DROP STATISTICS) `, ""},
	{`^(?:ALTER|CREATE) .*? (?:SET|ENABLE|DISABLE|INHERIT) (PREDICTIVE OPTIMIZATION) `, ""},
	{`^(ALTER CATALOG|USE METASTORE|COMMENT ON VIEW) `, ""},
	{`^(?:MSCK )?(REPAIR TABLE) .*? (SYNC METADATA) `, ""},
	{` (\? ::) `, "Write try_cast(value AS type)."},
	{alterTable + ` (DROP (?:FEATURE|PRIMARY KEY|FOREIGN KEY)|(?:UN)?SET MANAGED|SET EXTERNAL) `, ""},
	{`^(?:CREATE|REPLACE|ALTER) .*? (?:KEY|REFERENCES) .*?` +
		`(DEFERRABLE|INITIALLY DEFERRED|TIMESERIES|MATCH FULL|ON (?:UPDATE|DELETE) NO ACTION|ENABLE NOVALIDATE) `, ""},
	{`^(INSERT) .*? (REPLACE (?:USING|ON)) `, "Write REPLACE WHERE, or MERGE."},
	{`^(CREATE) ` + orReplace + `(?:TEMPORARY |TEMP )?(FUNCTION) .*? (LANGUAGE (?:PYTHON|SCALA|JAVA)) `,
		"Define it in SQL, with RETURN."},
	{`^(CREATE|DROP) ` + orReplace + `(PROCEDURE) `, "Run its body as a script, between BEGIN and END."},
	{`^(CREATE) ` + orReplace + `(VIEW) .*? (WITH METRICS) `, ""},
	{`^(BEGIN (?:ATOMIC|TRANSACTION)) `, "Each statement is a transaction of its own."},

	{alterTable + ` (CREATE|REPLACE|DROP) ` + orReplace + `(BRANCH|TAG) `, onlyReads},
	{alterTable + ` ((?:ADD|DROP|REPLACE) PARTITION FIELD|(?:SET|DROP) IDENTIFIER FIELDS) `, onlyReads},
	{alterTable + ` (WRITE (?:LOCALLY )?(?:ORDERED|UNORDERED|DISTRIBUTED)) `, onlyReads},
}

// statementStart is what comes before a statement, alone or in a script.
const statementStart = `(?:^ (?:EXPLAIN )?| (?:BEGIN|THEN|ELSE|DO|LOOP|REPEAT) )`

var platformPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, s := range platformSyntaxes {
		pattern := s.pattern
		if rest, isAtStart := strings.CutPrefix(pattern, "^"); isAtStart {
			pattern = statementStart + rest
		}
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// platformTokens is how much of a statement is searched.
const platformTokens = 5000

// refusePlatformSyntax returns what to report of a text that failed with err.
func refusePlatformSyntax(source *syntax.Source, err error) error {
	failure := sqlerr.From(err)
	if failure.Class != "PARSE_SYNTAX_ERROR" && failure.Class != "INVALID_SET_SYNTAX" {
		return err
	}
	tokens := statementAt(source, failure.Span.Start)
	words, stop := spellTokens(source, tokens[:min(len(tokens), platformTokens)], failure.Span.Start)
	for i, pattern := range platformPatterns() {
		if name := featureNear(words, pattern.FindStringSubmatchIndex(words), stop); name != "" {
			refusal := sqlerr.NotImplemented("%s", name).At(source.Between(tokens[0], tokens[len(tokens)-1]))
			refusal.Hint = platformSyntaxes[i].hint
			return refusal
		}
	}
	return err
}

// spellTokens returns the text that the patterns match, and where in it the parser stopped.
func spellTokens(source *syntax.Source, tokens []antlr.Token, failedAt int) (words string, stop int) {
	var spelled strings.Builder
	spelled.WriteString(" ")
	for _, token := range tokens {
		spelled.WriteString(platformWord(token) + " ")
		if source.TokenSpan(token).Start < failedAt {
			stop = spelled.Len()
		}
	}
	return spelled.String(), stop
}

// leadingWords is how many tokens before a feature's name the parser may stop, as at OR REFRESH.
const leadingWords = 3

// featureNear returns the name that a match gives, if that is where the parser stopped. Any such word may also be
// the name of a column, in a statement that has a slip elsewhere.
func featureNear(words string, match []int, stop int) string {
	var groups []string
	last := 0
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			groups = append(groups, words[match[i]:match[i+1]])
			last = match[i]
		}
	}
	if groups == nil || stop > match[1] || stop < last && len(strings.Fields(words[stop:last])) > leadingWords {
		return ""
	}
	return strings.Join(groups, " ")
}

// statementAt returns the tokens between the semicolons around a byte of the text.
func statementAt(source *syntax.Source, at int) (tokens []antlr.Token) {
	for _, token := range source.Tokens() {
		switch {
		case token.GetChannel() != antlr.TokenDefaultChannel:
		case token.GetTokenType() != g.SqlLexerSEMICOLON:
			tokens = append(tokens, token)
		case source.TokenSpan(token).End > at:
			return tokens
		default:
			tokens = nil
		}
	}
	return tokens
}

func platformWord(token antlr.Token) string {
	switch token.GetTokenType() {
	case g.SqlLexerQUOTED_TEXT, g.SqlLexerRAW_TEXT:
		return "'"
	case g.SqlLexerBACKTICKED, g.SqlLexerVALUES_AND_ROWS:
		return "_"
	default:
		return strings.ToUpper(token.GetText())
	}
}
