// Queries: SELECT and its clauses, set operations and the pipe syntax.
parser grammar Queries;

query : withClause? queryBody resultClauses ;

withClause  : WITH RECURSIVE? commonTable (COMMA commonTable)* ;
commonTable : label nameList? (MAX RECURSION LEVEL integer)? AS? LPAREN (query | tableReport) RPAREN ;

queryBody
    : simpleQuery                                                          # plainQuery
    | left=queryBody op=INTERSECT quantifier? right=queryBody              # setOperation
    | left=queryBody op=(UNION | EXCEPT | MINUS) quantifier? right=queryBody # setOperation
    | queryBody PIPE_ARROW pipeOperator                                    # pipe
    ;

simpleQuery
    : selectClause fromClause? selectTail    # select
    | fromClause fromFirstSelect*            # fromFirst
    | TABLE qualifiedName                    # tableQuery
    | inlineTable                            # valuesQuery
    | LPAREN query RPAREN                    # nestedQuery
    ;

fromFirstSelect : selectClause selectTail resultClauses ;

// STREAM is a keyword only where Spark could not read it as a name. Where a text reads both ways, the analyzer
// decides. STREAM * comes first, since "stream * FROM t" would also parse, as a product whose alias is t.
selectClause
    : (SELECT TRANSFORM LPAREN quantifier? expressions RPAREN | (MAP | REDUCE) quantifier? expressions) script
    | SELECT STREAM allColumns (COMMA namedExpressions)?
    | SELECT hintComment* quantifier? namedExpressions
    | SELECT STREAM hintComment* quantifier? namedExpressions
    ;

allColumns : STAR (EXCEPT LPAREN qualifiedName (COMMA qualifiedName)* RPAREN)? ;

script
    : rowFormat? (RECORDWRITER text)? USING text
      (AS (names | schemaField (COMMA schemaField)* | LPAREN (names | schemaField (COMMA schemaField)*) RPAREN))?
      rowFormat? (RECORDREADER text)?
    ;

selectTail
    : lateralView* (WHERE where=expression)? groupBy? (HAVING having=expression)? windowClause?
      (QUALIFY qualify=expression)?
    ;

quantifier : DISTINCT | ALL ;

hintComment : HINT_OPEN hint (COMMA? hint)* HINT_CLOSE ;
hint        : word (LPAREN primary (COMMA primary)* RPAREN)? ;

groupBy
    : GROUP BY groupingItem (COMMA groupingItem)*
      (WITH (ROLLUP | CUBE) | GROUPING SETS LPAREN groupingSet (COMMA groupingSet)* RPAREN)?
    ;

// Only the pipe syntax may name a grouping expression.
groupingItem : groupingSets | expression | namedExpression ;

groupingSets
    : (ROLLUP | CUBE) LPAREN groupingSet (COMMA groupingSet)* RPAREN
    | GROUPING SETS LPAREN groupingMember (COMMA groupingMember)* RPAREN
    ;

groupingMember : groupingSets | groupingSet ;
groupingSet    : LPAREN expressions? RPAREN | expression ;

windowClause     : WINDOW windowDefinition (COMMA windowDefinition)* ;
windowDefinition : label AS window ;

resultClauses
    : (ORDER BY order=sortKeys)? (CLUSTER BY cluster=expressions)? (DISTRIBUTE BY distribute=expressions)?
      (SORT BY sort=sortKeys)? windowClause? (LIMIT (ALL | limit=expression))? (OFFSET offset=expression)?
    ;

sortKeys : sortKey (COMMA sortKey)* ;
sortKey  : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;

pipeOperator
    : selectClause windowClause?                                   # pipeSelect
    | EXTEND namedExpressions                                      # pipeExtend
    | SET assignment (COMMA assignment)*                           # pipeSet
    | DROP names                                                   # pipeDrop
    | AS label                                                     # pipeAs
    | WHERE expression windowClause?                               # pipeWhere
    | (pivot unpivot? | unpivot pivot?)                            # pipeReshape
    | sample                                                       # pipeSample
    | join                                                         # pipeJoin
    | op=(UNION | EXCEPT | MINUS | INTERSECT) quantifier? simpleQuery # pipeSetOperation
    | AGGREGATE (groupBy | namedExpressions groupBy?)?             # pipeAggregate
    | resultClauses                                                # pipeResult
    ;
