package server

import (
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// offer is a client's answer about one of its variables. With no relation and no problem, it has none of that name.
type offer struct {
	ID       string `json:"id"` // of the request
	Relation []byte `json:"relation"`
	Problem  string `json:"problem"`
}

// put never waits: an offer that nobody has taken came too late for its cell.
func (c *cells) put(latest offer) {
	for {
		select {
		case c.offers <- latest:
			return
		case <-c.offers:
		}
	}
}

// lender gives one cell the client's variables as tables. It asks for each when analysis finds no table of its name,
// so that no other is sent.
type lender struct {
	session     *clientSession
	context     context.Context
	publish     backend.Publish
	lent        map[string]*catalog.Table // nil for a name that is no variable
	translators []*translate.Translator
}

// lendVariables is for whoever has the session's turn, and has it still at stop.
func (s *clientSession) lendVariables(ctx context.Context, publish backend.Publish) (stop func()) {
	l := &lender{session: s, context: ctx, publish: publish, lent: map[string]*catalog.Table{}}
	s.engine.Lender = l.lend
	return func() {
		s.engine.Lender = nil
		for _, translator := range l.translators {
			translator.Close()
		}
	}
}

func (l *lender) lend(scope *query.Scope, name string) (*catalog.Table, error) {
	if table, wasAsked := l.lent[name]; wasAsked {
		return table, nil
	}
	resume := scope.SuspendLender() // neither a DataFrame nor another request sees variables
	defer resume()

	offered, err := l.ask(name)
	switch {
	case err != nil:
		return nil, err
	case offered.Problem != "":
		return nil, sqlerr.New("INVALID_TABLE_VARIABLE",
			"The variable `%s` cannot be a table. %s", name, offered.Problem)
	case offered.Relation == nil:
		l.lent[name] = nil
		return nil, nil
	}

	table, err := l.asTable(scope, offered.Relation)
	if err != nil {
		return nil, err
	}
	l.lent[name] = table
	return table, nil
}

// ask gives up the session's turn meanwhile, since the client reads settings to make a DataFrame.
func (l *lender) ask(name string) (offer, error) {
	l.session.turn.Release(1)
	defer func() { _ = l.session.turn.Acquire(context.Background(), 1) }() // which cannot be cancelled

	id := uuid.NewString()
	l.publish("variable_request", map[string]any{"id": id, "name": name})
	for {
		select {
		case <-l.context.Done():
			return offer{}, l.context.Err()
		case offered := <-l.session.cells.offers:
			if offered.ID == id {
				return offered, nil
			}
		}
	}
}

func (l *lender) asTable(scope *query.Scope, encoded []byte) (*catalog.Table, error) {
	relation := new(pb.Relation)
	if err := proto.Unmarshal(encoded, relation); err != nil {
		return nil, sqlerr.New(translate.InvalidPlanClass, "The variable's relation cannot be read: %v.", err)
	}
	translator := translate.New(scope, l.session.holdings)
	l.translators = append(l.translators, translator)
	parsed, err := translator.Relation(relation)
	if err != nil {
		return nil, err
	}
	return scope.FrameView(catalog.Name{}, parsed)
}
