// DELETE, UPDATE and MERGE.
parser grammar RowChanges;

// The alias is not greedy, so that WHERE (a) is a condition and not an alias with a list of columns.
rowChange
    : DELETE FROM qualifiedName tableAlias?? (WHERE expression)?                 # deleteRows
    | UPDATE qualifiedName tableAlias?? columnAssignments (WHERE expression)?    # updateRows
    | MERGE (WITH SCHEMA EVOLUTION)? INTO qualifiedName tableAlias?
      USING source ON expression
      whenMatched* whenNotMatched* whenNotMatchedBySource*                       # mergeRows
    ;

columnAssignments : SET assignment (COMMA assignment)* ;

whenMatched : WHEN MATCHED (AND expression)? THEN (DELETE | UPDATE SET allColumns | UPDATE columnAssignments) ;

whenNotMatched
    : WHEN (NOT | BANG) MATCHED (BY TARGET)? (AND expression)? THEN
      INSERT (allColumns | LPAREN qualifiedName (COMMA qualifiedName)* RPAREN VALUES LPAREN expressions RPAREN)
    ;

whenNotMatchedBySource : WHEN (NOT | BANG) MATCHED BY SOURCE (AND expression)? THEN (DELETE | UPDATE columnAssignments) ;
