// Spark SQL: the entry points, and the statements that are neither definitions nor scripts.
//
// Nearly every keyword may also be a name, so many texts parse in two ways.
// The earlier alternative wins, which makes the order of alternatives significant.
parser grammar SqlParser;

options { tokenVocab = SqlLexer; }

import Queries, Relations, Expressions, Types, Definitions, RowChanges, Maintenance, Inspection, Streams, Scripts, Names;

wholeStatement  : (block | statement) SEMICOLON* EOF ;
wholeExpression : namedExpression EOF ;
wholeName       : qualifiedName EOF ;
wholeType       : dataType EOF ;
wholeSchema     : schemaField (COMMA schemaField)* EOF ;

statement
    : query
    | modification
    | explain
    | maintenance
    | definition
    | alteration
    | inspection
    | streamStatement
    | caching
    | variableStatement
    | setting
    | foreignStatement
    ;

explain : EXPLAIN mode_=(EXTENDED | FORMATTED | COST | CODEGEN | LOGICAL | ANALYZE)? statement ;

modification
    : withClause? insertTarget query                                   # insert
    | withClause? fromClause insertBranch+                             # multiInsert
    | withClause? rowChange                                            # changeRows
    ;

insertBranch : insertTarget fromFirstSelect ;

insertTarget
    : INSERT OVERWRITE LOCAL? DIRECTORY path=text? (USING format=name (OPTIONS properties)? | rowFormat? storedAs?) # intoDirectory
    | INSERT (WITH SCHEMA EVOLUTION)? (INTO | OVERWRITE) TABLE? qualifiedName (WITH properties)? partitionSpec? ifNotExists?
      (BY NAME | nameList)? (REPLACE WHERE expression)?                # intoTable
    ;

caching
    : CACHE LAZY? TABLE qualifiedName (OPTIONS properties)? (AS? query)?  # cacheTable
    | UNCACHE TABLE ifExists? qualifiedName                               # uncacheTable
    | CLEAR CACHE                                                         # clearCache
    | REFRESH FUNCTION qualifiedName                                      # refreshFunction
    | REFRESH TABLE qualifiedName                                         # refreshTable
    | REFRESH text                                                        # refreshPath
    | ANALYZE TABLE qualifiedName partitionSpec? COMPUTE STATISTICS
      (FOR ALL COLUMNS | FOR COLUMNS names | option=name)?                # analyzeTable
    | ANALYZE TABLES inDatabase? COMPUTE STATISTICS option=name?          # analyzeTables
    ;

variableStatement
    : DECLARE orReplace? (VARIABLE | VAR)? qualifiedName (COMMA qualifiedName)* dataType? ((DEFAULT | EQ) expression)? # declareVariable
    | DROP TEMPORARY (VARIABLE | VAR) ifExists? qualifiedName             # dropVariable
    | SET (VARIABLE | VAR) assignments                                    # setVariable
    | EXECUTE IMMEDIATE expression (INTO qualifiedName (COMMA qualifiedName)*)?
      (USING (LPAREN namedExpressions RPAREN | namedExpressions))?        # executeImmediate
    ;

assignments
    : assignment (COMMA assignment)*
    | LPAREN qualifiedName (COMMA qualifiedName)* RPAREN EQ LPAREN query RPAREN
    ;

assignment : qualifiedName EQ expression ;

setting
    : USE databaseWord? qualifiedName                    # use
    | (USE | SET) CATALOG (name | text)                  # useCatalog
    | SET TIME ZONE (interval | text | LOCAL | remainder) # setTimeZone
    | SET remainder                                      # setConfiguration
    | RESET remainder                                    # resetConfiguration
    ;

// Statements that need a JVM, another catalog or Hive itself. Only their first words are read.
foreignStatement
    : ( (ADD | LIST) name | CALL | (CREATE | DROP) INDEX | (DESC | DESCRIBE) PROCEDURE
      | SHOW PROCEDURES | CREATE (MATERIALIZED VIEW | STREAMING TABLE | FLOW)
      ) remainder                                        # sparkOnly
    | ( (CREATE | DROP) (ROLE | TEMPORARY MACRO) | GRANT | REVOKE | EXPORT TABLE | IMPORT TABLE
      | SHOW (GRANT | ROLE | ROLES | PRINCIPALS | CURRENT ROLES | COMPACTIONS | TRANSACTIONS | INDEXES | LOCKS)
      | (LOCK | UNLOCK) (TABLE | DATABASE) | ALTER INDEX | START TRANSACTION | COMMIT | ROLLBACK | DFS
      ) remainder                                        # hiveOnly
    ;

remainder : ~SEMICOLON* ;
