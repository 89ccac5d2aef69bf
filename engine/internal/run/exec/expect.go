package exec

import (
	"context"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
)

// expectScans tells remote tables what a plan will ask of them. Scans run one after another, and each would
// otherwise begin with a wait.
func expectScans(ctx context.Context, root plan.Node) {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		scan, isScan := physical.Operator(n).(*physical.Scan)
		if !isScan {
			return
		}
		if table, ok := scan.Table.(source.Fetcher); ok && table.IsRemote() {
			request := PlannedRequest(ctx, scan)
			request.Fields = scan.Fields
			go table.Expect(ctx, request)
		}
	})
}
