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

source
    : inlineTable                                                              # valuesSource
    | tableFunction tableAlias?                                                # functionSource
    | text (versionSuffix | timeTravel)? sample? tableAlias?                   # fileSource
    | tableName (versionSuffix | timeTravel)? (WITH properties)? sample? tableAlias? # tableSource
    | LPAREN query RPAREN sample? tableAlias?                                  # querySource
    | LPAREN tableReport RPAREN tableAlias?                                    # reportSource
    | LPAREN relation RPAREN sample? tableAlias?                               # nestedSource
    ;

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
