package syntax

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
)

func TestWhatParsersRememberIsBounded(t *testing.T) {
	defer func(usual int) { maxDecisionStates = usual }(maxDecisionStates)
	maxDecisionStates = 20
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		value := "a"
		for range 4 {
			wrappers := []string{"f(%s)", "(%s, 1)", "(SELECT %s)", "(%s + 1)", "CASE WHEN %s THEN 1 END"}
			value = fmt.Sprintf(wrappers[random.IntN(len(wrappers))], value)
		}
		if _, err := Catch(func() antlr.Tree { return Parse(Lex(value), (*g.SqlParser).WholeExpression) }); err != nil {
			t.Fatal(value, err)
		}
		for i, decision := range g.NewSqlParser(nil).Interpreter.DecisionToDFA() {
			if decision.Len() > maxDecisionStates {
				t.Fatalf("after %s, decision %d keeps %d states", value, i, decision.Len())
			}
		}
	}
}
