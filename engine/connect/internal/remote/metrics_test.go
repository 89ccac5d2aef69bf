package remote

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/plantext"
)

func TestTheMeasuredPlanIsTheOneThatRan(t *testing.T) {
	planned := plantext.Tree(strings.Split(`AdaptiveSparkPlan isFinalPlan=false
+- Project [a]
   +- SortMergeJoin [a], [b]
      :- Exchange left
      :  +- FileScan parquet [a]
      +- Exchange right
         +- Range (0, 9)`, "\n"))

	type values = map[string]*pb.Metrics_Value
	counted := func(rows int64) values { return values{"numOutputRows": {Value: rows, Kind: "sum"}} }
	var operators []*pb.Metrics_Operator
	for id, o := range []struct {
		name   string
		parent int64
		values values
	}{
		{"AdaptiveSparkPlan", 0, nil},
		{"ResultQueryStage", 0, nil},
		{"WholeStageCodegen (2)", 1, values{"pipelineTime": {Value: 40, Kind: "timing"}}},
		{"Project", 2, nil},
		{"BroadcastHashJoin", 3, counted(3)},
		{"InputAdapter", 4, nil},
		{
			"Exchange",
			5,
			values{
				"shuffleRecordsWritten": {Value: 7},
				"shuffleBytesWritten":   {Value: 2048, Kind: "size"},
				"shuffleWriteTime":      {Value: 5000, Kind: "nsTiming"},
			},
		},
		{"Scan parquet ", 6, counted(7)},
		{"Range", 4, counted(9)},
	} {
		operators = append(operators, &pb.Metrics_Operator{
			Id: int64(id), Name: o.name, Parent: o.parent, Values: o.values,
		})
	}

	got := measuredPlan(operators, planned).Draw(func(n *backend.Node) string {
		m := n.Metrics
		return fmt.Sprint(n.Text, " | ", m.Rows, " ", max(0, m.Time), " ", m.TimedAbove, " ", m.Notes)
	})
	const want = `AdaptiveSparkPlan isFinalPlan=true | 3 0s false []
+- *(2) Project [a] | 3 40ms false []
   +- *(2) BroadcastHashJoin | 3 0s true []
      :- Exchange | 7 5µs false [2.0 KiB shuffled]
      :  +- FileScan parquet [a] | 7 0s false []
      +- *(2) Range (0, 9) | 9 0s true []
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
