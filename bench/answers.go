package main

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"matchbook/engine/backend"
)

// compareValues runs a statement on both engines, and fails unless their columns of numbers and text hold the same.
func (c *contest) compareValues(ctx context.Context, s statement) error {
	ours, err := c.session.Execute(ctx, backend.Request{SQL: s.ours})
	if err != nil {
		return err
	}
	theirs, err := c.duck.rows(ctx, s.theirs)
	if err != nil {
		return err
	}
	if ours.Len() != len(theirs) {
		return fmt.Errorf("%d rows, but DuckDB has %d", ours.Len(), len(theirs))
	}

	row := 0
	for _, batch := range ours.Batches {
		for i := range int(batch.NumRows()) {
			for k, column := range batch.Columns() {
				if ours.Columns[k].Type.IsNested() {
					continue
				}
				if got, want := column.GetOneForMarshal(i), theirs[row][k]; !sameValue(got, want) {
					return fmt.Errorf("row %d has %v, but DuckDB has %v", row+1, got, want)
				}
			}
			row++
		}
	}
	return nil
}

// sameValue allows numbers to differ in type, and by the rounding of a sum in another order.
func sameValue(a, b any) bool {
	const tolerance = 1e-12
	left, right := fmt.Sprint(a), fmt.Sprint(b)
	x, errX := strconv.ParseFloat(left, 64)
	y, errY := strconv.ParseFloat(right, 64)
	return left == right || errX == nil && errY == nil && math.Abs(x-y) <= tolerance*math.Abs(y)
}
