// Data types and schemas.
parser grammar Types;

dataType
    : ARRAY LT dataType GT                                             # arrayType
    | MAP LT dataType COMMA dataType GT                                # mapType
    | STRUCT (LT (structField (COMMA structField)*)? GT | DIAMOND)     # structType
    | INTERVAL from=typeUnit (TO to=typeUnit)?                         # intervalType
    | (TIMESTAMP | TIME) (LPAREN integer RPAREN)? (WITHOUT | WITH LOCAL) TIME ZONE # zonedType
    | word (LPAREN (integer (COMMA integer)* | ANY) RPAREN)? (COLLATE qualifiedName)? # namedType
    ;

typeUnit : YEAR | MONTH | DAY | HOUR | MINUTE | SECOND ;

structField : label COLON? dataType (NOT NULL)? comment? ;
schemaField : label dataType (NOT NULL)? comment? ;

comment : COMMENT text ;
