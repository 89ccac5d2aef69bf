package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/uuid"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// heldBytes is how much of the earlier results stays on this machine. Past it, the oldest move to Spark.
const heldBytes = 256 << 20

// latestNames are those of the latest query's result.
var latestNames = []string{"_", "_sqldf"}

// results are the rows of earlier statements, under names such as _7 and _. Spark knows nothing of
// them: each is lent to a statement that names it, as a view that lasts while the statement is analyzed.
type results struct {
	byName map[string]*result
	held   []*result // those whose batches are here, oldest first
}

// result is rows as they were shown, or the plan of a query whose rows were too many.
type result struct {
	columns  []types.Field
	batches  []arrow.RecordBatch
	ordered  bool         // its query asked for the order of the rows
	relation *pb.Relation // nil until one is needed, unless it is a plan
	borrows  []string     // the results that its plan reads
}

// keep gives a result its names. The query, if there is one, computes the rows again.
func (s *Session) keep(ctx context.Context, shown *backend.Result, query *pb.Relation, names []string) {
	kept := &result{columns: shown.Columns, batches: shown.Batches, ordered: shown.Ordered}
	if query != nil && (shown.Partial || conf.TooLarge(shown.Len(), sizeOf(shown.Batches))) {
		kept.batches = nil
		kept.relation = withDistinctPlan(query)
		kept.borrows = borrowedBy(query)
	}
	for _, name := range names {
		if name != "" {
			s.results.byName[strings.ToLower(name)] = kept
		}
	}

	named := slices.Collect(maps.Values(s.results.byName))
	isReleased := func(r *result) bool { return r.batches == nil || !slices.Contains(named, r) }
	s.results.held = slices.DeleteFunc(append(s.results.held, kept), isReleased)
	room := min(heldBytes, s.memoryLimit.Load()/4)
	for _, r := range slices.Backward(s.results.held) {
		room -= sizeOf(r.batches)
		if room >= 0 {
			continue
		}
		if uploaded, err := s.upload(ctx, r.columns, r.batches); err == nil { // or else they stay here
			r.batches = nil
			r.relation = uploaded
		}
	}
}

// isOrdered reports whether a statement asks for the order of its rows, or is all of a result that did.
func (s *Session) isOrdered(st statement) bool {
	if len(st.words) == 2 && st.word(0) == "TABLE" {
		earlier := s.results.byName[strings.ToLower(st.word(1))]
		return earlier != nil && earlier.ordered
	}
	return st.hasClause("ORDER")
}

// relationOf returns a statement with the results that it may read. A table or view of the same name wins.
func (s *Session) relationOf(ctx context.Context, st statement) (*pb.Relation, error) {
	var plans, views []*pb.Relation
	for _, name := range slices.Sorted(maps.Keys(st.possibleTables())) {
		r := s.results.byName[name]
		if r == nil {
			continue
		}
		if isTaken, err := s.exists(ctx, name); err != nil {
			return nil, err
		} else if isTaken {
			continue
		}

		if err := s.prepare(ctx, name, r); err != nil {
			return nil, err
		}
		relation := r.relation
		if r.borrows != nil {
			// Analyzing this plan drops the views that it borrows, so it must come before the statement's own.
			hidden := hiddenName()
			plans = append(plans, aliased(hidden, relation))
			relation = pb.SQLRelation("TABLE " + hidden)
		}
		views = append(views, aliased(name, relation))
	}
	if views == nil {
		return pb.SQLRelation(st.sql), nil
	}
	return &pb.Relation{With: &pb.WithRelations{Root: pb.SQLRelation(st.sql), References: append(plans, views...)}}, nil
}

// prepare gives a result its relation, and checks that lending that would replace no view of the user's.
func (s *Session) prepare(ctx context.Context, name string, r *result) (err error) {
	if r.relation == nil {
		r.relation, err = s.relationOfRows(ctx, r.columns, r.batches)
		return err
	}
	for _, borrowed := range r.borrows {
		if isTaken, err := s.exists(ctx, borrowed); err != nil {
			return err
		} else if isTaken {
			return sqlerr.New("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
				"%s is kept as a query of the result %s, whose name a table or view has since taken.", name, borrowed).
				WithHint("Drop or rename %s.", borrowed)
		}
	}
	return nil
}

func borrowedBy(relation *pb.Relation) (names []string) {
	for _, reference := range cmp.Or(relation.GetFilter().GetInput(), relation).GetWith().GetReferences() {
		if !isHidden(reference.Alias.Name) {
			names = append(names, reference.Alias.Name)
		}
		names = append(names, borrowedBy(reference.Alias.Input)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withDistinctPlan returns the same rows under another plan.
// When a lent view is dropped, Spark releases any cached rows of its plan.
func withDistinctPlan(relation *pb.Relation) *pb.Relation {
	always := &pb.Expression{Literal: &pb.Literal{Value: &pb.Literal_Boolean{Boolean: true}}}
	return &pb.Relation{Filter: &pb.Filter{Input: relation, Condition: always}}
}

func aliased(name string, relation *pb.Relation) *pb.Relation {
	return &pb.Relation{Alias: &pb.Alias{Name: name, Input: relation}}
}

const hiddenPrefix = "_matchbook_"

// hiddenName returns a name for a view that is dropped before the user could meet it.
func hiddenName() string { return hiddenPrefix + strings.ReplaceAll(uuid.NewString(), "-", "") }

func isHidden(name string) bool { return strings.HasPrefix(name, hiddenPrefix) }
