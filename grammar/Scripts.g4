// BEGIN ... END scripts.
parser grammar Scripts;

block : (begin=qualifiedName COLON)? BEGIN (NOT ATOMIC)? steps? END end=qualifiedName? ;
steps : (step SEMICOLON)+ ;

step
    : block                                                                            # blockStep
    | DECLARE qualifiedName CONDITION (FOR sqlState)?                                  # conditionStep
    | DECLARE (EXIT | CONTINUE) HANDLER FOR handled (COMMA handled)* step              # handlerStep
    | IF expression THEN steps (ELSEIF expression THEN steps)* (ELSE otherwise=steps)? END IF # ifStep
    | CASE caseArm+ (ELSE steps)? END CASE                                             # caseStep
    | CASE expression caseArm+ (ELSE steps)? END CASE                                  # caseStep
    | (begin=qualifiedName COLON)? loop end=qualifiedName?                             # loopStep
    | (LEAVE | ITERATE) qualifiedName                                                  # jumpStep
    | SET assignments                                                                  # assignStep
    | statement                                                                        # statementStep
    ;

caseArm : WHEN expression THEN steps ;

loop
    : WHILE expression DO steps END WHILE                  # whileLoop
    | REPEAT steps UNTIL expression END REPEAT             # repeatLoop
    | LOOP steps END LOOP                                  # endlessLoop
    | FOR (name AS)? query DO steps END FOR                # forLoop
    ;

handled  : sqlState | SQLEXCEPTION | NOT FOUND | qualifiedName ;
sqlState : SQLSTATE VALUE? text ;
