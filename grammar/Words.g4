// Numbers, strings and names. They come after the keywords, which win a tie.
lexer grammar Words;

options { caseInsensitive = true; }

QUOTED_TEXT
    : '\'' (~['\\] | '\\' . | '\'\'')* '\''
    | '"' (~["\\] | '\\' . | '""')* '"'
    ;
RAW_TEXT : 'R\'' ~'\''* '\'' | 'R"' ~'"'* '"' ;

DIGITS : DIGIT+ ;

NUMBER
    : DIGIT+ ([LSY] | EXPONENT | EXPONENT? FRACTION_SUFFIX)
    | (DIGIT+ '.' DIGIT* | '.' DIGIT+) EXPONENT? FRACTION_SUFFIX? {l.endFraction()}
    ;

// The start of a long VALUES, as far as its rows hold only simple literals and a comma follows them.
// A parse tree would take a kilobyte for each literal, so syntax.PlainRows reads them from their tokens.
VALUES_AND_ROWS : 'VALUES' {p.isLongText()}? (GAP '(' PLAIN_VALUE (',' PLAIN_VALUE)* ')' GAP ',')+ ;

WORD       : [\p{L}0-9_]+ ;
BACKTICKED : '`' (~'`' | '``')* '`' ;

// SET takes any text, so no character is an error for the lexer.
OTHER_CHARACTER : . ;

fragment DIGIT           : [0-9] ;
fragment EXPONENT        : 'E' [+-]? DIGIT+ ;
fragment FRACTION_SUFFIX : 'F' | 'D' | 'BD' ;
fragment GAP             : [ \t\r\n]* ;
fragment PLAIN_VALUE
    : GAP ('-'? DIGIT+ ('.' DIGIT+)? | (('DATE' | 'TIMESTAMP') GAP)? QUOTED_TEXT | 'NULL' | 'TRUE' | 'FALSE') GAP
    ;
