// The FROM clause: tables, joins and the operators that reshape them.
parser grammar Relations;

fromClause : FROM relation (COMMA relation)* lateralView* pivot? unpivot? ;

relation       : LATERAL? source relationSuffix* ;
relationSuffix : join | pivot | unpivot ;

join
    : joinKind? JOIN LATERAL? source (ON expression | USING nameList)?
    | NATURAL joinKind? JOIN LATERAL? source
    ;

joinKind : INNER | CROSS | LEFT? (SEMI | ANTI) | (LEFT | RIGHT | FULL) OUTER? ;

// STREAM without brackets comes last, so that a table may have that name. The analyzer decides what "stream s" means.
source
    : inlineTable                                                              # valuesSource
    | STREAM LPAREN streamed RPAREN streamClauses                              # bracketedStreamSource
    | tableFunction watermark? tableAlias?                                     # functionSource
    | text (versionSuffix | timeTravel)? sample? watermark? tableAlias?        # fileSource
    | tableName (versionSuffix | timeTravel)? (WITH properties)? sample? watermark? tableAlias? # tableSource
    | LPAREN query RPAREN sample? watermark? tableAlias?                       # querySource
    | LPAREN tableReport RPAREN tableAlias?                                    # reportSource
    | LPAREN relation RPAREN sample? watermark? tableAlias?                    # nestedSource
    | STREAM streamed streamClauses                                            # streamSource
    ;

streamed      : tableFunction | text | tableName ;
streamClauses : (WITH properties)? watermark? tableAlias? ;
watermark     : WATERMARK namedExpression DELAY OF interval ;

tableName     : label (DOT label)* ;
tableFunction : functionName LPAREN (argument (COMMA argument)*)? RPAREN ;

inlineTable : (VALUES | VALUES_AND_ROWS) expression (COMMA expression)* tableAlias? ;

tableAlias : AS? aliasName nameList? ;

timeTravel : FOR? (SYSTEM_VERSION | VERSION | SYSTEM_TIME | TIMESTAMP) AS OF operand ;

// @v3, or @20240101000000000.
versionSuffix : AT_SIGN (WORD | DIGITS) ;

sample : TABLESAMPLE LPAREN sampleSize? RPAREN (REPEATABLE LPAREN integer RPAREN)? ;

sampleSize
    : DASH? (integer | NUMBER) PERCENT                                         # samplePercent
    | expression ROWS                                                          # sampleRows
    | BUCKET integer OUT OF integer (ON qualifiedName (LPAREN RPAREN)?)?       # sampleBucket
    | expression                                                               # sampleBytes
    ;

lateralView : LATERAL VIEW OUTER? qualifiedName LPAREN expressions? RPAREN name (AS? names)? ;

pivot : PIVOT LPAREN aggregates=namedExpressions FOR (name | nameList) IN LPAREN values=namedExpressions RPAREN RPAREN ;

unpivot
    : UNPIVOT ((INCLUDE | EXCLUDE) NULLS)?
      LPAREN (value=name | nameList) FOR key=name IN LPAREN unpivotGroup (COMMA unpivotGroup)* RPAREN RPAREN
      (AS? aliasName)?
    ;

unpivotGroup : (qualifiedName | LPAREN qualifiedName (COMMA qualifiedName)* RPAREN) (AS? label)? ;
