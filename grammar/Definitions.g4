// CREATE, ALTER and DROP, in Spark's spelling and in Hive's.
parser grammar Definitions;

definition
    : CREATE CATALOG ifNotExists? label databaseClause*                                       # createCatalog
    | DROP CATALOG ifExists? label (RESTRICT | CASCADE)?                                      # dropCatalog
    | CREATE databaseWord ifNotExists? qualifiedName databaseClause*                          # createDatabase
    | DROP databaseWord ifExists? qualifiedName (RESTRICT | CASCADE)?                         # dropDatabase
    | CREATE orReplace? TABLE ifNotExists? qualifiedName LIKE qualifiedName
      (USING format=qualifiedName | tableClause)*                                             # createTableLike
    | (CREATE orReplace? TEMPORARY? EXTERNAL? | REPLACE) TABLE ifNotExists? qualifiedName
      (LPAREN tableElement (COMMA tableElement)* RPAREN)? (USING format=qualifiedName)? tableClause* (AS? query)? # createTable
    | DROP (TABLE | VIEW) ifExists? qualifiedName PURGE?                                      # dropRelation
    | TRUNCATE TABLE qualifiedName partitionSpec?                                             # truncateTable
    | MSCK? REPAIR TABLE qualifiedName ((ADD | DROP | SYNC) PARTITIONS)?                      # repairTable
    | CREATE orReplace? (GLOBAL? TEMPORARY)? VIEW ifNotExists? qualifiedName
      (LPAREN viewColumn (COMMA viewColumn)* RPAREN)? viewClause* AS query                    # createView
    | CREATE orReplace? GLOBAL? TEMPORARY VIEW qualifiedName (LPAREN schemaField (COMMA schemaField)* RPAREN)?
      USING format=qualifiedName (OPTIONS properties)?                                        # createSourceView
    | CREATE orReplace? TEMPORARY? FUNCTION ifNotExists? qualifiedName AS text (USING remainder)? # createClassFunction
    | CREATE orReplace? TEMPORARY? FUNCTION ifNotExists? qualifiedName
      LPAREN (columnDefinition (COMMA columnDefinition)*)? RPAREN
      (RETURNS (TABLE (LPAREN schemaField (COMMA schemaField)* RPAREN)? | dataType))?
      routineTrait* RETURN (query | expression)                                               # createFunction
    | DROP TEMPORARY? FUNCTION ifExists? qualifiedName                                        # dropFunction
    | COMMENT ON (CATALOG | databaseWord | TABLE | COLUMN) qualifiedName IS (text | NULL)     # commentOn
    ;

databaseWord   : DATABASE | SCHEMA | NAMESPACE ;
databaseClause : comment | MANAGED? location | defaultCollation | WITH (DBPROPERTIES | PROPERTIES) properties ;

tableElement     : tableConstraint | columnDefinition ;
columnDefinition : label dataType columnOption* ;

columnOption
    : NOT NULL                                                                 # notNullOption
    | DEFAULT expression                                                       # defaultOption
    | comment                                                                  # commentOption
    | GENERATED ALWAYS AS LPAREN expression RPAREN                             # generatedOption
    | GENERATED (ALWAYS | BY DEFAULT) AS IDENTITY (LPAREN identityOption* RPAREN)? # identityColumnOption
    | (CONSTRAINT name)? (check | PRIMARY KEY | UNIQUE | references) constraintTrait* # constraintOption
    | columnPosition                                                           # positionOption
    ;

identityOption : (START WITH | INCREMENT BY) signedNumber ;
signedNumber   : DASH? (DIGITS | NUMBER) ;
columnPosition : FIRST | AFTER name ;

tableConstraint
    : (CONSTRAINT name)? (check | (PRIMARY KEY | UNIQUE) nameList | FOREIGN KEY nameList references) constraintTrait*
    ;

check           : CHECK LPAREN expression RPAREN ;
references      : REFERENCES qualifiedName nameList? ;
constraintTrait : NOT? ENFORCED | RELY | NORELY ;

tableClause
    : OPTIONS properties                                                       # optionsClause
    | PARTITIONED BY LPAREN partitionField (COMMA partitionField)* RPAREN      # partitionClause
    | CLUSTERED BY nameList (SORTED BY LPAREN sortKeys RPAREN)? INTO integer BUCKETS # bucketClause
    | clustering                                                               # clusterClause
    | SKEWED BY nameList ON LPAREN expressions RPAREN (STORED AS DIRECTORIES)? # skewClause
    | rowFormat                                                                # rowFormatClause
    | storedAs                                                                 # storageClause
    | location                                                                 # locationClause
    | comment                                                                  # commentClause
    | defaultCollation                                                         # collationClause
    | TBLPROPERTIES properties                                                 # propertiesClause
    ;

// The word is NONE or AUTO.
clustering : CLUSTER BY (columnList | word) ;

partitionField : qualifiedName | transform=name LPAREN expressions RPAREN | schemaField ;

rowFormat
    : ROW FORMAT SERDE serde=text (WITH SERDEPROPERTIES properties)?
    | ROW FORMAT DELIMITED (FIELDS TERMINATED BY fields=text (ESCAPED BY escape=text)?)?
      (COLLECTION ITEMS TERMINATED BY items=text)? (MAP KEYS TERMINATED BY keys=text)?
      (LINES TERMINATED BY lines=text)? (NULL DEFINED AS null=text)?
    ;

storedAs
    : STORED AS (INPUTFORMAT text OUTPUTFORMAT text | name)
    | STORED BY text (WITH SERDEPROPERTIES properties)?
    ;

location         : LOCATION text ;
defaultCollation : DEFAULT COLLATION name ;

viewColumn    : label comment? ;
viewClause    : comment | schemaBinding | defaultCollation | PARTITIONED ON nameList | TBLPROPERTIES properties ;
schemaBinding : WITH SCHEMA (BINDING | COMPENSATION | TYPE? EVOLUTION) ;

routineTrait
    : LANGUAGE name | SPECIFIC name | NOT? DETERMINISTIC | comment
    | NO SQL | CONTAINS SQL | (READS | MODIFIES) SQL DATA
    | (RETURNS NULL | CALLED) ON NULL INPUT | SQL SECURITY (INVOKER | DEFINER)
    ;

alteration
    : ALTER databaseWord qualifiedName
      (SET (DBPROPERTIES | PROPERTIES) properties | UNSET (DBPROPERTIES | PROPERTIES) properties | SET location | defaultCollation) # alterDatabase
    | ALTER VIEW qualifiedName AS? query                                       # alterViewQuery
    | ALTER (TABLE | VIEW) qualifiedName partitionSpec? change                 # alterRelation
    ;

change
    : RENAME TO partitionSpec                                                  # renamePartition
    | RENAME TO qualifiedName                                                  # renameRelation
    | SET TBLPROPERTIES properties                                             # setProperties
    | UNSET TBLPROPERTIES ifExists? properties                                 # unsetProperties
    | (ADD | REPLACE) (COLUMN | COLUMNS) (LPAREN addedColumn (COMMA addedColumn)* RPAREN | addedColumn (COMMA addedColumn)*) # addColumns
    | RENAME COLUMN qualifiedName TO label                                     # renameColumn
    | DROP (COLUMN | COLUMNS) ifExists? (LPAREN qualifiedName (COMMA qualifiedName)* RPAREN | qualifiedName (COMMA qualifiedName)*) # dropColumns
    | (ALTER | CHANGE) COLUMN? columnChange (COMMA columnChange)*              # alterColumns
    | CHANGE COLUMN? qualifiedName columnDefinition                            # redefineColumn
    | ADD ifNotExists? (partitionSpec location?)+                              # addPartitions
    | DROP ifExists? partitionSpec (COMMA partitionSpec)* PURGE?               # dropPartitions
    | RECOVER PARTITIONS                                                       # recoverPartitions
    | SET location                                                             # setLocation
    | schemaBinding                                                            # setSchemaBinding
    | SET SERDEPROPERTIES properties                                           # setOptions
    | clustering                                                               # setClustering
    | ADD tableConstraint                                                      # addConstraint
    | DROP CONSTRAINT ifExists? name (RESTRICT | CASCADE)?                     # dropConstraint
    | (SET (SERDE | FILEFORMAT) | CLUSTERED BY | DEFAULT COLLATION) remainder  # otherChange
    ;

addedColumn : qualifiedName dataType columnOption* ;

columnChange
    : qualifiedName
      ( TYPE dataType | comment | columnPosition | (SET | DROP) NOT NULL | SET DEFAULT expression | DROP DEFAULT
      | SYNC IDENTITY
      )
    ;

partitionSpec  : PARTITION LPAREN partitionValue (COMMA partitionValue)* RPAREN ;
partitionValue : name (EQ (literal | DEFAULT))? ;

properties : LPAREN property (COMMA property)* RPAREN ;
property   : (qualifiedName | QUOTED_TEXT | parameter) (EQ? expression)? ;

ifExists    : IF EXISTS ;
ifNotExists : IF NOT EXISTS ;
orReplace   : OR REPLACE ;
