package server

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/connect/internal/show"
	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/canonical"
	"matchbook/engine/internal/explain"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// sparkVersion is the release whose behaviour Matchbook has.
const sparkVersion = "4.1.2"

func analyzePlan(
	ctx context.Context, session *clientSession, request *pb.AnalyzeRequest,
) (*pb.AnalyzeResponse, error) {
	response := &pb.AnalyzeResponse{Session: request.Session, ServerSession: session.serverID}
	err := session.do(ctx, func(st statement) error { return st.analyze(request, response) })
	return response, session.remember(err)
}

func (st statement) analyze(q *pb.AnalyzeRequest, answer *pb.AnalyzeResponse) (err error) {
	switch {
	case q.Version != nil:
		answer.Version = &pb.AnalyzeResponse_Text{Text: sparkVersion}
	case q.Explain != nil:
		answer.Explain, err = st.explain(q.Explain)
	case q.ParseSchema != nil:
		answer.ParseSchema, err = parseSchema(q.ParseSchema.Text)
	case q.JsonToDdl != nil:
		answer.JsonToDdl, err = jsonToDDL(q.JsonToDdl.Text)
	case q.SameSemantics != nil:
		answer.SameSemantics, err = st.sameSemantics(q.SameSemantics)
	case q.Persist != nil:
		answer.Persist = &pb.Empty{}
		err = st.Persist(q.Persist.Relation, q.Persist.Level)
	case q.Unpersist != nil:
		answer.Unpersist = &pb.Empty{}
		err = st.Unpersist(q.Unpersist.Relation)
	case q.StorageLevel != nil:
		answer.StorageLevel = new(pb.AnalyzeResponse_Level)
		answer.StorageLevel.Level, err = st.StorageLevel(q.StorageLevel.Relation)
	default:
		err = st.describe(q, answer)
	}
	return err
}

// describe answers the questions that only need a look at the analyzed plan.
func (st statement) describe(q *pb.AnalyzeRequest, answer *pb.AnalyzeResponse) error {
	subject := cmp.Or(q.Schema, q.IsLocal, q.IsStreaming, q.InputFiles, q.SemanticHash)
	analyzed, err := st.analyzed(cmp.Or(subject.GetPlan(), q.Tree.GetPlan()))
	if err != nil {
		return err
	}
	columns := plan.Schema(analyzed.Output())
	switch {
	case q.Schema != nil:
		answer.Schema = &pb.AnalyzeResponse_Schema{Type: rows.SparkType(types.Struct(columns...))}
	case q.Tree != nil:
		depth := cmp.Or(max(0, int(q.Tree.GetDepth())), math.MaxInt)
		answer.Tree = &pb.AnalyzeResponse_Text{Text: show.Schema(columns, depth)}
	case q.IsLocal != nil:
		answer.IsLocal = &pb.AnalyzeResponse_Answer{Yes: translate.IsLocal(analyzed)}
	case q.IsStreaming != nil:
		answer.IsStreaming = &pb.AnalyzeResponse_Answer{Yes: false}
	case q.InputFiles != nil:
		answer.InputFiles = &pb.AnalyzeResponse_Files{Paths: inputFiles(analyzed)}
	default:
		hash := xxhash.Sum64String(canonical.Key(analyzed))
		answer.SemanticHash = &pb.AnalyzeResponse_Hash{Hash: int32(hash)}
	}
	return nil
}

func (st statement) analyzed(p *pb.Plan) (plan.Node, error) {
	parsed, err := st.Relation(p.GetRoot())
	if err != nil {
		return nil, err
	}
	return st.NewExecution(parsed).Analyzed()
}

func (st statement) explain(q *pb.AnalyzeRequest_Explain) (*pb.AnalyzeResponse_Text, error) {
	parsed, err := st.Relation(q.Plan.GetRoot())
	if err != nil {
		return nil, err
	}
	whole, err := explain.Query(st.Scope, parsed, backend.Question{Through: backend.Physical})
	if err != nil {
		return nil, err
	}
	text, _ := explain.Text(whole, q.Mode.String())
	return &pb.AnalyzeResponse_Text{Text: text + "\n"}, nil
}

func (st statement) sameSemantics(q *pb.AnalyzeRequest_Comparison) (*pb.AnalyzeResponse_Answer, error) {
	one, err := st.analyzed(q.Plan)
	if err != nil {
		return nil, err
	}
	other, err := st.analyzed(q.Other)
	if err != nil {
		return nil, err
	}
	return &pb.AnalyzeResponse_Answer{Yes: canonical.Key(one) == canonical.Key(other)}, nil
}

func parseSchema(text string) (*pb.AnalyzeResponse_Schema, error) {
	t, err := translate.ParseSchema(text)
	if err != nil {
		return nil, err
	}
	return &pb.AnalyzeResponse_Schema{Type: rows.SparkType(t)}, nil
}

func jsonToDDL(text string) (*pb.AnalyzeResponse_Text, error) {
	t, err := translate.ParseSchema(text)
	if err != nil {
		return nil, err
	}
	return &pb.AnalyzeResponse_Text{Text: show.DDL(t.Fields)}, nil
}

// inputFiles returns the address of each file that a plan may read.
func inputFiles(analyzed plan.Node) (addresses []string) {
	plan.WalkWithSubqueries(analyzed, func(n plan.Node) {
		if relation, ok := n.(*plan.Relation); ok {
			if files, ok := relation.Table.(source.FileSnapshot); ok {
				for _, path := range files.Paths() {
					addresses = append(addresses, store.EscapedURI(path, "file://"))
				}
			}
		}
	})
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
