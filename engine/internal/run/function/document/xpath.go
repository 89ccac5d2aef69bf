package document

import (
	"context"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const sampleXML = `'<shelf><jar g="250">jam</jar><jar g="400">honey</jar></shelf>'`

var xpathDefs = []*fn.Def{
	xpathDef("xpath", "", types.Array(types.String, true),
		"The texts and attributes that an XPath selects in XML; NULL for each element.",
		"//jar/text()", `["jam","honey"]`),
	xpathDef("xpath_string", "string", types.String,
		"The text of the first node that an XPath selects in XML.", "//jar[@g > 300]", "honey"),
	xpathDef("xpath_boolean", "boolean", types.Boolean,
		"Whether an XPath is true of XML, or selects a node in it.", "//box", "false"),
	xpathDef("xpath_short", "number", types.Short,
		"The value of an XPath in XML as a SMALLINT, or 0 if it is no number.", "count(//jar)", "2"),
	xpathDef("xpath_int", "number", types.Int,
		"The value of an XPath in XML as an INT, or 0 if it is no number.", "//jar/@g", "250"),
	xpathDef("xpath_long", "number", types.Long,
		"The value of an XPath in XML as a BIGINT, or 0 if it is no number.", "sum(//@g)", "650"),
	xpathDef("xpath_float", "number", types.Float,
		"The value of an XPath in XML as a FLOAT, or NaN if it is no number.", "//jar", "NaN"),
	xpathDef("xpath_double", "number", types.Double,
		"The value of an XPath in XML as a DOUBLE, or NaN if it is no number.",
		"sum(//@g) div 4", "162.5", "xpath_number"),
}

// xpathDef describes a function that applies one of XPath's own conversions, or none, to an expression.
func xpathDef(name, conversion string, t *types.Type, doc, example, answer string, aliases ...string) *fn.Def {
	compile := func(written string) (*xpath.Expr, error) {
		expr, err := xpath.Compile(conversion + "(" + written + ")")
		if err != nil {
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "'%s' is not an XPath expression.", written)
		}
		return expr, nil
	}
	return &fn.Def{
		Name:     name,
		Aliases:  aliases,
		Doc:      doc,
		Examples: fn.Examples{name + "(" + sampleXML + ", '" + example + "')": answer},
		Args:     fn.Args(fn.ExactText, fn.Constant(fn.ExactText)),
		Result:   fn.Returns(t),
		Impl: fn.Interruptible(func(ctx context.Context, _ *plan.Call) fn.Impl {
			compiled := fn.Memo(compile)
			return fn.Boxed(func(args []any) (any, error) {
				if args[0] == "" || args[1] == "" {
					return nil, nil
				}
				expr, err := compiled(args[1].(string))
				if err != nil {
					return nil, err
				}
				return evaluate(ctx, expr, args[0].(string), t)
			})
		}),
	}
}

func evaluate(ctx context.Context, expr *xpath.Expr, text string, t *types.Type) (value any, err error) {
	document, err := xmlquery.Parse(strings.NewReader(text))
	if err != nil {
		return nil, malformed(text, "XML")
	}

	// The library panics at an operand of the wrong type.
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "The XPath %s cannot be evaluated: %v.", expr, cause)
		}
	}()

	value = expr.Evaluate(watchedNavigator{xmlquery.CreateXPathNavigator(document), ctx})
	if t.IsNumeric() {
		return cast.Value(value, types.Double, t, plan.Env{Mode: plan.Legacy})
	}
	if t.Kind != types.ArrayKind {
		return value, nil
	}

	nodes, ok := value.(*xpath.NodeIterator)
	if !ok {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "The XPath %s selects no nodes.", expr)
	}
	texts := []any{}
	for nodes.MoveNext() {
		if node := nodes.Current(); node.NodeType() == xpath.ElementNode || node.NodeType() == xpath.RootNode {
			texts = append(texts, nil)
		} else {
			texts = append(texts, node.Value())
		}
	}
	return texts, nil
}

// watchedNavigator finds no more nodes once its context is done. A path may visit each node once for every other.
type watchedNavigator struct {
	*xmlquery.NodeNavigator
	ctx context.Context
}

func (w watchedNavigator) Copy() xpath.NodeNavigator {
	position := *w.NodeNavigator
	return watchedNavigator{&position, w.ctx}
}

func (w watchedNavigator) MoveTo(other xpath.NodeNavigator) bool {
	watched, ok := other.(watchedNavigator)
	return ok && w.NodeNavigator.MoveTo(watched.NodeNavigator)
}

func (w watchedNavigator) MoveToChild() bool {
	return w.ctx.Err() == nil && w.NodeNavigator.MoveToChild()
}

func (w watchedNavigator) MoveToNext() bool {
	return w.ctx.Err() == nil && w.NodeNavigator.MoveToNext()
}

func (w watchedNavigator) MoveToPrevious() bool {
	return w.ctx.Err() == nil && w.NodeNavigator.MoveToPrevious()
}
