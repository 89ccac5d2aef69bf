// The definitions of streams, which Spark lacks.
parser grammar Streams;

streamStatement
    : CREATE orReplace? STREAM ifNotExists? qualifiedName (LPAREN schemaField (COMMA schemaField)* RPAREN)?
      streamWatermark? (USING format=qualifiedName)? tableClause*                    # createStream
    | ALTER STREAM qualifiedName
      (RENAME TO to=qualifiedName | SET OPTIONS properties | SET location | SET streamWatermark
      | DROP WATERMARK)                                                        # alterStream
    | DROP STREAM ifExists? qualifiedName                                      # dropStream
    | SHOW STREAMS inDatabase? pattern?                                        # showStreams
    ;

streamWatermark : WATERMARK name DELAY OF interval ;
