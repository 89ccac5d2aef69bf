// The tokens of Spark SQL. Keywords are in Keywords.g4; numbers, strings and names in Words.g4.
lexer grammar SqlLexer;

options { caseInsensitive = true; }

import Keywords, Words;

SEMICOLON    : ';' ;
LPAREN       : '(' ;
RPAREN       : ')' ;
LBRACKET     : '[' ;
RBRACKET     : ']' ;
COMMA        : ',' ;
DOT          : '.' ;
COLON        : ':' ;
DOUBLE_COLON : '::' ;
QUESTION     : '?' ;
AT_SIGN      : '@' ;
ARROW        : '->' ;
FAT_ARROW    : '=>' ;
PIPE_ARROW   : '|>' ;

EQ           : '=' | '==' ;
NULL_SAFE_EQ : '<=>' ;
DIAMOND      : '<>' ;
BANG_EQ      : '!=' ;
LT           : '<' ;
LE           : '<=' | '!>' ;
GE           : '>=' | '!<' ;
SHIFT_LEFT   : '<<' ;
// There is no token for >>, which also closes ARRAY<ARRAY<INT>>.
GT           : '>' ;

PLUS         : '+' ;
DASH         : '-' ;
STAR         : '*' ;
SLASH        : '/' ;
PERCENT_SIGN : '%' ;
TILDE        : '~' ;
AMPERSAND    : '&' ;
BAR          : '|' ;
DOUBLE_BAR   : '||' ;
CARET        : '^' ;
BANG         : '!' ;

HINT_OPEN    : '/*+' ;
HINT_CLOSE   : '*/' ;

SPACE        : [ \t\n\f\r\u000B\u00A0\u1680\u2000-\u200A\u2028\u202F\u205F\u3000]+ -> channel(HIDDEN) ;
LINE_COMMENT : '--' ('\\\n' | ~[\r\n])* -> channel(HIDDEN) ;
COMMENT_OPEN : '/*' -> more, pushMode(IN_COMMENT) ;

// Comments nest, so each level is a mode on the lexer's stack.
mode IN_COMMENT;
BLOCK_COMMENT    : '*/' -> popMode, channel(HIDDEN) ;
UNCLOSED_COMMENT : EOF -> mode(DEFAULT_MODE) ;
NESTED_OPEN      : '/*' -> more, pushMode(IN_NESTED_COMMENT) ;
COMMENT_TEXT     : ('/*+' | .) -> more ;

mode IN_NESTED_COMMENT;
NESTED_CLOSE    : '*/' -> more, popMode ;
UNCLOSED_NESTED : EOF -> type(UNCLOSED_COMMENT), mode(DEFAULT_MODE) ;
DEEPER_OPEN     : '/*' -> more, pushMode(IN_NESTED_COMMENT) ;
NESTED_TEXT     : ('/*+' | .) -> more ;
