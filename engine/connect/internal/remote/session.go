// Package remote is a session on Spark, as a back end.
package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/client"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/sqlerr"
)

// Session runs one statement at a time on Spark.
type Session struct {
	*client.Client

	memoryLimit atomic.Int64      // for the rows that are held on this machine
	launch      map[string]string // the settings that RESET returns to
	results     results
	catalog     catalog
}

// Open starts a session with the settings given at launch. It returns a warning for each that Spark will not take.
func Open(
	ctx context.Context, address client.Address, settings map[string]string,
) (_ *Session, warnings []string, err error) {
	c, err := client.Dial(ctx, address)
	if err != nil {
		return nil, nil, err
	}
	s := &Session{Client: c, launch: map[string]string{}, results: results{byName: map[string]*result{}}}
	s.LimitMemory(math.MaxInt64)

	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := s.Set(ctx, key, settings[key]); err == nil {
			s.launch[key] = settings[key]
		} else if ctx.Err() != nil {
			c.Close()
			return nil, nil, err
		} else {
			warning := fmt.Sprintf("Spark did not take the setting %s. %s", key, sqlerr.From(err).Message)
			warnings = append(warnings, warning)
		}
	}
	return s, warnings, nil
}

// Close releases the session.
func (s *Session) Close() {
	s.catalog.forget()
	s.Client.Close()
}

// HandOver is Close, except that the session stays on Spark if next has joined it.
func (s *Session) HandOver(next *Session) {
	s.catalog.forget()
	s.Client.HandOver(next.Client)
}

// LimitMemory bounds the rows that the session holds on this machine.
func (s *Session) LimitMemory(bytes int64) { s.memoryLimit.Store(bytes) }

// Name says which Spark this is.
func (s *Session) Name() string { return fmt.Sprintf("Spark %s at %s", s.Version, s.Address) }

// Execute runs one statement.
func (s *Session) Execute(ctx context.Context, request backend.Request) (result *backend.Result, err error) {
	st := read(request.SQL)
	if request.Aside {
		st, err = readQuery(request.SQL)
		if err != nil {
			return nil, err
		}
	}
	if st.isAboutStreams() {
		return nil, ErrNoStreams
	}

	var again *pb.Relation
	switch {
	case st.isQuery():
		again, err = s.relationOf(ctx, st)
		if err == nil {
			result, err = s.collect(ctx, again, request.Preview)
		}
	case st.word(0) == "EXPLAIN":
		result, err = s.explainStatement(ctx, st)
	default:
		result, err = s.command(ctx, st)
	}
	if err != nil {
		return nil, withDialectHint(err, st)
	}

	if result.HasRows() {
		names := []string{request.ResultName}
		if st.isQuery() && !request.Aside {
			names = append(names, latestNames...)
		}
		result.Ordered = s.isOrdered(st)
		result.Bounded = !st.isQuery() || st.hasClause("LIMIT")
		s.keep(ctx, result, again, names)
		result.Name = request.ResultName
		result.Style = st.style(result.Columns)
	} else {
		result.Confirmation = "Done"
	}
	return result, nil
}

// ErrNoStreams refuses what belongs to Matchbook's streams.
var ErrNoStreams = sqlerr.New(sqlerr.NotImplementedClass, "Streams run only in the embedded engine, and not on Spark.").
	WithHint("Those that are running go on. Return to them with %%connect local.")

// withDialectHint explains a syntax error in what the embedded engine would have accepted.
func withDialectHint(err error, st statement) error {
	if errors.Is(err, &sqlerr.Error{Class: "PARSE_SYNTAX_ERROR"}) {
		if _, ownErr := (parser.Parser{Zone: time.UTC}).Statement(st.sql); ownErr == nil {
			return sqlerr.From(err).WithHint(
				"Matchbook has this syntax, but this Spark does not. It runs after %%connect local.")
		}
	}
	return err
}

func (s *Session) command(ctx context.Context, st statement) (result *backend.Result, err error) {
	if !st.changesNothing() {
		defer s.catalog.forget()
	}
	relation, err := s.relationOf(ctx, st)
	if err != nil {
		return nil, err
	}

	run := func() error {
		result, err = s.collect(ctx, relation, false)
		return err
	}
	if relation.With != nil && st.definesView() {
		// Spark would store the view's text, and look for the results in it again when they are gone.
		err = s.withSetting(ctx, "spark.sql.legacy.storeAnalyzedPlanForView", "true", run)
	} else {
		err = run()
	}
	if err != nil {
		return nil, err
	}

	s.catalog.noteVariable(st.declaredVariable())
	return result, s.restoreLaunchSettings(ctx, st)
}

// restoreLaunchSettings completes a RESET, after which Spark has its own defaults.
func (s *Session) restoreLaunchSettings(ctx context.Context, st statement) error {
	if st.word(0) != "RESET" {
		return nil
	}
	named := strings.Trim(strings.Join(st.words[1:], ""), "`")
	for key, value := range s.launch {
		if named == "" || strings.EqualFold(named, key) {
			if err := s.Set(ctx, key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// withSetting changes a setting for as long as act runs.
func (s *Session) withSetting(ctx context.Context, key, value string, act func() error) (err error) {
	before, err := s.Settings(ctx, key)
	if err != nil {
		return err
	}
	defer func() {
		lasting := context.WithoutCancel(ctx)
		if previous, wasSet := before[key]; wasSet {
			err = errors.Join(err, s.Set(lasting, key, previous))
		} else {
			err = errors.Join(err, s.Unset(lasting, key))
		}
	}()
	if err := s.Set(ctx, key, value); err != nil {
		return err
	}
	return act()
}

// run carries out a statement of our own, and returns its rows as text.
func (s *Session) run(ctx context.Context, sql string) (table [][]string, err error) {
	result, err := s.collect(ctx, pb.SQLRelation(sql), false)
	if err != nil {
		unplaced := *sqlerr.From(err)
		unplaced.Span = sqlerr.Span{}
		return nil, &unplaced
	}
	for row := range result.Text() {
		texts := make([]string, len(row))
		for i, cell := range row {
			texts[i] = cell.Text
		}
		table = append(table, texts)
	}
	return table, nil
}

// holds answers a question about the catalog.
func (s *Session) holds(ctx context.Context, question *pb.CatalogCall) (bool, error) {
	result, err := s.collect(ctx, &pb.Relation{Catalog: question}, false)
	return err == nil && result.TSV() == "true", err
}

func (s *Session) exists(ctx context.Context, table string) (bool, error) {
	return s.holds(ctx, &pb.CatalogCall{TableExists: &pb.ObjectName{Name: table}})
}

// quoted spells a name so that no keyword can be taken for it.
func quoted(parts ...string) string {
	spelled := make([]string, len(parts))
	for i, part := range parts {
		spelled[i] = "`" + strings.ReplaceAll(part, "`", "``") + "`"
	}
	return strings.Join(spelled, ".")
}
