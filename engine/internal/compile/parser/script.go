package parser

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
)

// scriptScope is what the enclosing blocks and loops of a script have declared.
type scriptScope struct {
	labels     []scriptLabel
	conditions map[string]string // the SQLSTATE of each, by its name in upper case
}

type scriptLabel struct {
	name   string
	isLoop bool
}

func deferred[T any](build func() T) statement.Deferred[T] {
	return func() (T, error) { return syntax.Catch(build) }
}

// enter checks a pair of labels, and returns the label and the scope inside it.
func (b *builder) enter(begin, end g.IQualifiedNameContext, isLoop bool, scope scriptScope) (string, scriptScope) {
	if begin == nil {
		if end != nil {
			b.Reject(end, "END_LABEL_WITHOUT_BEGIN_LABEL",
				"The label %s closes something that has no label.", b.Original(end))
		}
		return "", scope
	}

	name := b.label(begin)
	switch {
	case end != nil && b.label(end) != name:
		b.Reject(end, "LABELS_MISMATCH", "The label %s closes what was opened as %s.", b.label(end), name)
	case name == "session" || strings.HasPrefix(name, "sys"):
		b.Reject(begin, "LABEL_OR_FOR_VARIABLE_NAME_FORBIDDEN", "A label cannot be session, or start with sys.")
	case slices.ContainsFunc(scope.labels, func(l scriptLabel) bool { return l.name == name }):
		b.Reject(begin, "LABEL_OR_FOR_VARIABLE_ALREADY_EXISTS", "The label %s is already in use here.", name)
	}

	scope.labels = append(slices.Clip(scope.labels), scriptLabel{name, isLoop})
	return name, scope
}

func (b *builder) label(tree g.IQualifiedNameContext) string {
	parts := b.Parts(tree)
	if len(parts) > 1 {
		b.Reject(tree, "INVALID_LABEL_USAGE.QUALIFIED_LABEL_NAME", "A label cannot be qualified.")
	}
	return strings.ToLower(parts[0])
}

func (b *builder) block(t g.IBlockContext, scope scriptScope) statement.Statement {
	block := &statement.Block{}
	block.Place(b.Span(t))
	block.Label, scope = b.enter(t.GetBegin(), t.GetEnd(), false, scope)
	if t.Steps() == nil {
		return block
	}

	conditions := map[string]string{}
	maps.Copy(conditions, scope.conditions)
	scope.conditions = conditions

	declaring := true
	for _, step := range t.Steps().AllStep() {
		_, declaresVariable := syntax.Sole[*g.DeclareVariableContext](step)
		switch s := step.(type) {
		case *g.ConditionStepContext:
			if !declaring || block.Handlers != nil {
				b.Reject(s, "INVALID_ERROR_CONDITION_DECLARATION.ONLY_AT_BEGINNING",
					"Declare conditions before a block's handlers and statements.")
			}
			conditions[strings.ToUpper(b.label(s.QualifiedName()))] = b.sqlState(s.SqlState())
		case *g.HandlerStepContext:
			if !declaring {
				b.Reject(s, "INVALID_HANDLER_DECLARATION.WRONG_PLACE_OF_DECLARATION",
					"Declare handlers before a block's statements.")
			}
			block.Handlers = append(block.Handlers, b.handler(s, scope))
		default:
			if declaresVariable && (!declaring || block.Handlers != nil) {
				b.Reject(s, "INVALID_VARIABLE_DECLARATION.ONLY_AT_BEGINNING",
					"Declare variables before a block's handlers and statements.")
			}
			declaring = declaring && declaresVariable
			block.Body = append(block.Body, b.step(s, scope))
		}
	}
	return block
}

var validState = regexp.MustCompile(`^(0[2-9A-Z]|X[0-9A-WYZ]|[1-9A-WYZ][0-9A-Z])[0-9A-Z]{3}$`)

// sqlState returns the SQLSTATE in tree, or the one for a user's own condition if it is absent.
func (b *builder) sqlState(tree g.ISqlStateContext) string {
	if tree == nil {
		return "45000"
	}
	state := strings.ToUpper(b.String(tree.Text()))
	if !validState.MatchString(state) {
		b.Reject(tree, "INVALID_SQLSTATE",
			"A SQLSTATE is five letters or digits, and does not start with 00, 01 or XX.")
	}
	return state
}

func (b *builder) handler(t *g.HandlerStepContext, scope scriptScope) statement.Handler {
	if t.CONTINUE() != nil {
		b.Reject(t, "UNSUPPORTED_FEATURE.CONTINUE_EXCEPTION_HANDLER", "Only EXIT handlers are supported.")
	}
	h := statement.Handler{Body: b.step(t.Step(), scope)}
	for _, handled := range t.AllHandled() {
		switch {
		case handled.SqlState() != nil:
			h.States = append(h.States, b.sqlState(handled.SqlState()))
		case handled.SQLEXCEPTION() != nil:
			h.AnyException = true
		case handled.FOUND() != nil:
			h.NotFound = true
		default:
			name := strings.ToUpper(strings.Join(b.Parts(handled.QualifiedName()), "."))
			if state, declared := scope.conditions[name]; declared {
				h.States = append(h.States, state)
			} else {
				h.Classes = append(h.Classes, name)
			}
		}
	}
	return h
}

// steps returns the body of a branch or a loop, where nothing may be declared.
func (b *builder) steps(t g.IStepsContext, scope scriptScope) []statement.Statement {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllStep(), func(step g.IStepContext) statement.Statement {
		if _, declares := syntax.Sole[*g.DeclareVariableContext](step); declares {
			b.Reject(step, "INVALID_VARIABLE_DECLARATION.NOT_ALLOWED_IN_SCOPE",
				"Declare variables at the start of a BEGIN ... END block.")
		}
		return b.step(step, scope)
	})
}

func (b *builder) step(tree g.IStepContext, scope scriptScope) (s statement.Statement) {
	switch t := tree.(type) {
	case *g.BlockStepContext:
		s = b.block(t.Block(), scope)
	case *g.IfStepContext:
		branching := &statement.If{Else: b.steps(t.GetOtherwise(), scope)}
		for i, condition := range t.AllExpression() {
			branch := statement.Branch{Condition: b.condition(condition), Body: b.steps(t.Steps(i), scope)}
			branching.Branches = append(branching.Branches, branch)
		}
		s = branching
	case *g.CaseStepContext:
		s = b.caseStep(t, scope)
	case *g.LoopStepContext:
		s = b.loop(t, scope)
	case *g.JumpStepContext:
		s = b.jump(t, scope)
	case *g.AssignStepContext:
		s = &statement.Step{Build: deferred(func() statement.Statement {
			assignment := b.assignments(t.Assignments())
			assignment.Place(b.Span(t))
			return assignment
		})}
	case *g.StatementStepContext:
		s = &statement.Step{Build: deferred(func() statement.Statement { return b.statement(t.Statement()) })}
	default:
		b.Reject(t, "INVALID_HANDLER_DECLARATION.WRONG_PLACE_OF_DECLARATION",
			"Declare conditions and handlers at the start of a BEGIN ... END block.")
	}
	s.Place(b.Span(tree))
	return s
}

func (b *builder) condition(tree g.IExpressionContext) statement.Deferred[plan.Expr] {
	return deferred(func() plan.Expr { return b.expression(tree) })
}

func (b *builder) caseStep(t *g.CaseStepContext, scope scriptScope) statement.Statement {
	branches := syntax.Each(t.AllCaseArm(), func(arm g.ICaseArmContext) statement.Branch {
		condition := deferred(func() plan.Expr { return b.when(t.Expression(), arm.Expression()) })
		return statement.Branch{Condition: condition, Body: b.steps(arm.Steps(), scope)}
	})
	return &statement.If{Branches: branches, Else: b.steps(t.Steps(), scope)}
}

func (b *builder) loop(t *g.LoopStepContext, scope scriptScope) statement.Statement {
	label, scope := b.enter(t.GetBegin(), t.GetEnd(), true, scope)
	switch l := t.Loop().(type) {
	case *g.WhileLoopContext:
		return &statement.Loop{Label: label, While: b.condition(l.Expression()), Body: b.steps(l.Steps(), scope)}
	case *g.RepeatLoopContext:
		return &statement.Loop{Label: label, Until: b.condition(l.Expression()), Body: b.steps(l.Steps(), scope)}
	case *g.ForLoopContext:
		s := &statement.For{
			Label: label,
			Query: deferred(func() plan.Node { return b.query(l.Query()) }),
			Body:  b.steps(l.Steps(), scope),
		}
		if l.Name() != nil {
			s.Variable = b.Name(l.Name())
		}
		return s
	default:
		return &statement.Loop{Label: label, Body: b.steps(l.(*g.EndlessLoopContext).Steps(), scope)}
	}
}

func (b *builder) jump(t *g.JumpStepContext, scope scriptScope) statement.Statement {
	s := &statement.Jump{Label: b.label(t.QualifiedName()), Iterate: t.ITERATE() != nil}
	i := slices.IndexFunc(scope.labels, func(l scriptLabel) bool { return l.name == s.Label })
	if i < 0 {
		b.Reject(t, "INVALID_LABEL_USAGE.DOES_NOT_EXIST", "No enclosing block or loop is labelled %s.", s.Label)
	}
	if s.Iterate && !scope.labels[i].isLoop {
		b.Reject(t, "INVALID_LABEL_USAGE.ITERATE_IN_COMPOUND",
			"%s labels a block, and only a loop can be iterated.", s.Label)
	}
	return s
}
