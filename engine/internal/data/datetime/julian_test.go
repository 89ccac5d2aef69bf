package datetime

import (
	"testing"
	"time"
)

// The pairs are what Spark 4.1.2 stores in its legacy calendar, and what it reads back.
func TestRebasing(t *testing.T) {
	for stored, want := range map[int32]string{
		-719164: "0001-01-01", -171596: "1500-03-01", -141428: "1582-10-04", -141427: "1582-10-15",
	} {
		if got := FormatDate(RebaseDate(stored)); got != want {
			t.Errorf("day %d: got %s, want %s", stored, got, want)
		}
	}
	for _, c := range []struct {
		zone         string
		stored, want int64
	}{
		{"America/Los_Angeles", -62135740800, -62135568422},
		{"America/Los_Angeles", -5364633600, -5364634022},
		{"America/Los_Angeles", -2209003200, -2209003200},
		{"Asia/Kolkata", -2209008000, -2209007470},
	} {
		zone, err := time.LoadLocation(c.zone)
		if got := TimestampRebaser(zone)(c.stored*Second) / Second; err != nil || got != c.want {
			t.Errorf("%d in %s: got %d, %v; want %d", c.stored, c.zone, got, err, c.want)
		}
	}
}

func TestHybridDateUndoesRebasing(t *testing.T) {
	const skipped = 10
	for date := int32(-800_000); date < GregorianStart+5; date++ {
		want := date
		if date >= GregorianStart-skipped && date < GregorianStart {
			want = GregorianStart
		}
		if got := RebaseDate(HybridDate(date)); got != want {
			t.Fatalf("day %d comes back as %d", date, got)
		}
	}
}
