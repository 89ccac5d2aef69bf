// The statements that Delta Lake, Databricks and Hive add for looking after a table, and for loading one.
parser grammar Maintenance;

maintenance
    : OPTIMIZE tableOrPath FULL? (WHERE expression)? (ZORDER BY (columnList | qualifiedName (COMMA qualifiedName)*))? # optimize
    | VACUUM tableOrPath vacuumClause*                                         # vacuum
    | RESTORE TABLE? tableOrPath TO? timeTravel                                # restore
    | CONVERT TO DELTA qualifiedName (NO STATISTICS)?
      (PARTITIONED BY LPAREN schemaField (COMMA schemaField)* RPAREN)?         # convertToDelta
    | (CREATE orReplace? | REPLACE) TABLE ifNotExists? qualifiedName (SHALLOW | DEEP)? CLONE qualifiedName
      (versionSuffix | timeTravel)? cloneClause*                               # cloneTable
    | COPY INTO qualifiedName (BY POSITION | nameList)?
      FROM (text | LPAREN SELECT namedExpressions FROM text RPAREN)
      FILEFORMAT EQ? format=word copyClause*                                   # copyInto
    | LOAD DATA LOCAL? INPATH text OVERWRITE? INTO TABLE qualifiedName partitionSpec? # loadData
    | tableReport                                                              # describeLog
    ;

// These may also stand for a subquery.
tableReport : (DESC | DESCRIBE) (HISTORY tableOrPath (LIMIT integer)? | DETAIL tableOrPath) ;

tableOrPath : qualifiedName | text ;

vacuumClause : FULL | LITE | RETAIN signedNumber HOURS | DRY RUN ;
cloneClause  : TBLPROPERTIES properties | location ;

copyClause
    : VALIDATE (ALL | integer ROWS)?
    | FILES EQ? LPAREN text (COMMA text)* RPAREN
    | PATTERN EQ? text
    | (FORMAT_OPTIONS | COPY_OPTIONS) properties
    ;
