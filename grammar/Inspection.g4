// SHOW and DESCRIBE.
parser grammar Inspection;

inspection
    : SHOW (DATABASES | SCHEMAS | NAMESPACES) inDatabase? pattern?                     # showDatabases
    | SHOW (TABLES | VIEWS) inDatabase? pattern?                                       # showRelations
    | SHOW TABLE EXTENDED inDatabase? LIKE text partitionSpec?                         # showTableDetails
    | SHOW TBLPROPERTIES table=qualifiedName (LPAREN (key=qualifiedName | text) RPAREN)? # showProperties
    | SHOW COLUMNS (FROM | IN) qualifiedName inDatabase?                               # showColumns
    | SHOW PARTITIONS qualifiedName partitionSpec?                                     # showPartitions
    | SHOW word? FUNCTIONS inDatabase? (pattern | LIKE? qualifiedName)?                # showFunctions
    | SHOW CREATE TABLE qualifiedName (AS SERDE)?                                      # showCreateTable
    | SHOW CURRENT databaseWord                                                        # showCurrentDatabase
    | SHOW CATALOGS pattern?                                                           # showCatalogs
    | (DESC | DESCRIBE) FUNCTION EXTENDED? (qualifiedName | text | symbol)             # describeFunction
    | (DESC | DESCRIBE) CATALOG EXTENDED? name                                         # describeCatalog
    | (DESC | DESCRIBE) databaseWord EXTENDED? qualifiedName                           # describeDatabase
    | (DESC | DESCRIBE) TABLE? (EXTENDED | FORMATTED)? table=qualifiedName partitionSpec? column=qualifiedName? (AS JSON)? # describeRelation
    | (DESC | DESCRIBE) QUERY? query                                                   # describeQuery
    | (DESC | DESCRIBE) TABLE? (text | tableFunction)                                  # describeSource
    ;

inDatabase : (FROM | IN) qualifiedName ;
pattern    : LIKE? text ;

symbol
    : shiftOperator | EQ | NULL_SAFE_EQ | DIAMOND | BANG_EQ | LT | LE | GT | GE | PLUS | DASH | STAR | SLASH
    | PERCENT_SIGN | TILDE | AMPERSAND | BAR | DOUBLE_BAR | CARET | BANG
    ;
