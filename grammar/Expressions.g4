// Expressions, in three layers: logic, predicates and arithmetic.
// Keeping BETWEEN's AND out of the layer of the logical AND keeps prediction linear.
parser grammar Expressions;

// A list of names without AS is part of the call before it. Otherwise f(x) could be the column f named (x),
// and prediction would read on to the end of the list to find out.
namedExpressions : namedExpression (COMMA namedExpression)* ;
namedExpression  : expression (AS? label | AS nameList)? ;
expressions      : expression (COMMA expression)* ;

expression
    : (NOT | BANG) expression                      # negation
    | EXISTS LPAREN query RPAREN                   # exists
    | operand predicate?                           # tested
    | left=expression op=AND right=expression      # logical
    | left=expression op=OR right=expression       # logical
    ;

predicate
    : NOT? BETWEEN low=operand AND high=operand                                # between
    | NOT? IN LPAREN query RPAREN                                              # inQuery
    | NOT? IN LPAREN expressions RPAREN                                        # inList
    | NOT? op=(LIKE | ILIKE) (ANY | SOME | ALL) LPAREN expressions? RPAREN     # likeMany
    | NOT? op=(LIKE | ILIKE) operand (ESCAPE text)?                            # like
    | NOT? (RLIKE | REGEXP) operand                                            # regexpMatch
    | IS NOT? value=(NULL | TRUE | FALSE | UNKNOWN)                            # isValue
    | IS NOT? DISTINCT FROM operand                                            # isDistinct
    ;

operand
    : primary                                                                  # plainOperand
    | op=(DASH | PLUS | TILDE) operand                                         # unary
    | left=operand op=(STAR | SLASH | PERCENT_SIGN | DIV) right=operand        # binary
    | left=operand op=(PLUS | DASH | DOUBLE_BAR) right=operand                 # binary
    | left=operand shiftOperator right=operand                                 # shift
    | left=operand op=AMPERSAND right=operand                                  # binary
    | left=operand op=CARET right=operand                                      # binary
    | left=operand op=BAR right=operand                                        # binary
    | left=operand op=(EQ | NULL_SAFE_EQ | DIAMOND | BANG_EQ | LT | LE | GT | GE) right=operand # binary
    ;

shiftOperator : SHIFT_LEFT | GT GT GT? ;

primary
    : CASE branch+ (ELSE otherwise=expression)? END                            # caseWhen
    | CASE subject=expression branch+ (ELSE otherwise=expression)? END         # caseWhen
    | (CAST | TRY_CAST) LPAREN expression AS dataType RPAREN                   # cast
    | STRUCT LPAREN namedExpressions? RPAREN                                   # structOf
    | literal                                                                  # constant
    | (qualifiedName DOT)? STAR (EXCEPT LPAREN except+=qualifiedName (COMMA except+=qualifiedName)* RPAREN)? # star
    | LPAREN query RPAREN                                                      # subquery
    | LPAREN namedExpressions RPAREN                                           # parenthesized
    | POSITION LPAREN operand IN operand RPAREN                                # position
    | EXTRACT LPAREN word FROM operand RPAREN                                  # extract
    | op=(SUBSTR | SUBSTRING) LPAREN operand FROM operand ((FOR | COMMA) operand)? RPAREN # substring
    | TRIM LPAREN side=(BOTH | LEADING | TRAILING)? characters=operand? FROM subject=operand RPAREN # trim
    | OVERLAY LPAREN operand PLACING operand FROM operand (FOR operand)? RPAREN # overlay
    | functionName LPAREN (quantifier? argument (COMMA argument)* (inner=IGNORE NULLS)?)? RPAREN
      (WITHIN GROUP LPAREN ORDER BY sortKeys RPAREN)? (FILTER LPAREN WHERE expression RPAREN)?
      (nulls=(IGNORE | RESPECT) NULLS)? (OVER window)? nameList?               # call
    | name                                                                     # column
    | primary DOT name                                                         # member
    | primary LBRACKET operand RBRACKET                                        # subscript
    | primary DOUBLE_COLON dataType                                            # shortCast
    | primary COLLATE qualifiedName                                            # collate
    | primary COLON firstStep pathStep*                                        # variantPath
    ;

branch : WHEN condition=expression THEN result=expression ;

functionName : qualifiedName ;

argument
    : (name | nameList) ARROW expression                                       # lambda
    | (name FAT_ARROW)? TABLE (qualifiedName | LPAREN (qualifiedName | query) RPAREN) tablePartitioning? # tableArgument
    | (name FAT_ARROW)? expression                                             # valueArgument
    ;

tablePartitioning
    : (WITH SINGLE PARTITION | (PARTITION | DISTRIBUTE) BY expression) ((ORDER | SORT) BY (LPAREN sortKeys RPAREN | sortKey))?
    ;

firstStep : name | LBRACKET (QUOTED_TEXT | DIGITS | STAR) RBRACKET ;
pathStep  : DOT name | LBRACKET (QUOTED_TEXT | DIGITS | STAR) RBRACKET ;

window
    : name
    | LPAREN name RPAREN
    | LPAREN (CLUSTER BY expressions | ((PARTITION | DISTRIBUTE) BY expressions)? ((ORDER | SORT) BY sortKeys)?) frame? RPAREN
    ;

frame      : (ROWS | RANGE) (BETWEEN frameBound AND frameBound | frameBound) ;
frameBound : UNBOUNDED (PRECEDING | FOLLOWING) | CURRENT ROW | expression (PRECEDING | FOLLOWING) ;

literal
    : NULL                                  # nullLiteral
    | (TRUE | FALSE)                        # booleanLiteral
    | DASH? (DIGITS | NUMBER)               # numberLiteral
    | interval                              # intervalLiteral
    | text                                  # textLiteral
    | word (QUOTED_TEXT | RAW_TEXT)         # typedLiteral
    ;

interval     : INTERVAL intervalPart+ ;
intervalPart : sign=(PLUS | DASH)? (DIGITS | NUMBER | text) unit=intervalUnit (TO to=intervalUnit)? ;

intervalUnit
    : YEAR | MONTH | DAY | HOUR | MINUTE | SECOND | YEARS | MONTHS | WEEK | WEEKS | DAYS | HOURS | MINUTES | SECONDS
    | MILLISECOND | MILLISECONDS | MICROSECOND | MICROSECONDS | NANOSECOND | NANOSECONDS
    ;

// Adjacent strings are one string. A parameter stands wherever a literal may.
text      : (QUOTED_TEXT | RAW_TEXT | parameter)+ ;
integer   : DIGITS | parameter ;
parameter : QUESTION | COLON word ;
