package chart

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// over returns a point for each of some labels, which are divided by |. Their heights are 1, 2 and so on.
func over(labels string) (points []Point) {
	for i, label := range strings.Split(labels, "|") {
		points = append(points, Point{X: label, Y: float64(i + 1)})
	}
	return points
}

func layOut(t *testing.T, c Chart) *Figure {
	t.Helper()
	f, err := LayOut(c)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func labels(a axis) string {
	var all []string
	for _, t := range a.ticks {
		all = append(all, t.label)
	}
	return strings.Join(all, "|")
}

func TestLabelsTakeTheOrderThatTheyTell(t *testing.T) {
	for _, c := range []struct {
		rows    string
		ordered bool
		want    string
	}{
		{"10|NULL|2|-1", false, "-1|2|10|NULL"},
		{"Mar|jan|FEB", false, "jan|FEB|Mar"},
		{"May|April|June", false, "April|May|June"},
		{"Jan 2025|Dec 2024", false, "Dec 2024|Jan 2025"},
		{"2025-01|2024-12", false, "2024-12|2025-01"},
		{"01/2025|12/2024", false, "12/2024|01/2025"},
		{"01/02/2025|31/01/2025", false, "31/01/2025|01/02/2025"},
		{"02/01/2025|01/31/2025", false, "01/31/2025|02/01/2025"},
		{"Q1 2025|Q4 2024", false, "Q4 2024|Q1 2025"},
		{"week 10|week 9", false, "week 9|week 10"},
		{"Sun|Tue|Mon", false, "Mon|Tue|Sun"},
		{"1 PM|12 PM|9 AM", false, "9 AM|12 PM|1 PM"},
		{"65+|18-29|<18|30-64", false, "<18|18-29|30-64|65+"},
		{"low|medium|high", false, "low|medium|high"},
		{"Jan 24|Dec 23|Feb 24|Jan 23", false, "Jan 23|Dec 23|Jan 24|Feb 24"},
		{"Feb 01|Jan 31|Jan 30", false, "Jan 30|Jan 31|Feb 01"},
		{"01/01/25|31/12/24", false, "31/12/24|01/01/25"},
		{"Oct|Sept", false, "Sept|Oct"},
		{"Q1 FY25|Q4 FY24", false, "Q4 FY24|Q1 FY25"},
		{"0.5%|0.25%|0.75%", false, "0.25%|0.5%|0.75%"},
		{"-1 C|-10 C|5 C", false, "-10 C|-1 C|5 C"},
		{"A-10|A-9", false, "A-9|A-10"},
		{"10-19|0-9", false, "0-9|10-19"},
		{"7 of 2|1 of 3", false, "7 of 2|1 of 3"},
		{"12|3|7", true, "12|3|7"},
		{"Nov|Dec|Jan", true, "Nov|Dec|Jan"},
		{"3|1|2", true, "3|1|2"},
	} {
		got := Chart{Points: over(c.rows), Ordered: c.ordered}.categorize(xOf, seriesOf, true).labels
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s, ordered %t: got %q, want %s", c.rows, c.ordered, got, c.want)
		}
	}
}

func TestAnOrderBySpellingIsOverruled(t *testing.T) {
	points := []Point{{X: "Apr", Y: 2}, {X: "Feb", Y: 9}, {X: "Jan", Y: 1}}
	if got := labels(layOut(t, Chart{Kind: Bar, Points: points, Ordered: true}).across); got != "Jan|Feb|Apr" {
		t.Error(got)
	}
}

func TestMissingTimesLeaveAGap(t *testing.T) {
	months := over("2025-01-01|2025-02-01|2025-05-01")
	got := labels(layOut(t, Chart{Kind: Bar, XScale: Times, Points: months}).across)
	if got != "Jan 2025|Feb 2025|Mar 2025|Apr 2025|May 2025" {
		t.Error(got)
	}
	var hours []Point
	for _, hour := range []int{0, 1, 2, 3, 4, 20, 21, 23} {
		hours = append(hours, Point{X: fmt.Sprintf("2025-01-01 %02d:00", hour), Y: 1})
	}
	if runs := slices.Collect(layOut(t, Chart{Kind: Line, Points: hours}).runs()); len(runs) != 2 {
		t.Errorf("the line has %d parts", len(runs))
	}
}

func TestNumbersThatNamePeriodsAreNoAmounts(t *testing.T) {
	for xs, want := range map[string]string{"202411|202412|202501": "Nov 2024|Dec|Jan 2025", "51|52|1|2": "51|52|1|2"} {
		c := Chart{Kind: Line, XScale: Numbers, Points: over(xs), Ordered: true}
		if got := labels(layOut(t, c).across); got != want {
			t.Errorf("%s: got %s, want %s", xs, got, want)
		}
	}
}

func TestTextKeepsEverySeriesAndItsPeak(t *testing.T) {
	var points []Point
	for i := range 500 {
		points = append(points, Point{strconv.Itoa(i), "revenue", 100}, Point{strconv.Itoa(i), "cost", 60})
	}
	points[15].Y = 1234
	text := layOut(t, Chart{Kind: Line, XScale: Numbers, Points: points}).Text()
	if strings.Count(text, "cost") != strings.Count(text, "revenue") || !strings.Contains(text, "1,234") {
		t.Error(text)
	}
}

func TestALineIsNeverDrawnOutOfOrder(t *testing.T) {
	for rows, want := range map[string]string{"Mar|Feb|Jan": "Jan|Feb|Mar", "Nov|Dec|Jan": "Nov|Dec|Jan"} {
		if got := labels(layOut(t, Chart{Kind: Line, Points: over(rows), Ordered: true}).across); got != want {
			t.Errorf("%s: got %s, want %s", rows, got, want)
		}
	}
}

func TestASeriesThatStartsLateDoesNotDisturbTheOrder(t *testing.T) {
	points := []Point{{"Feb", "a", 1}, {"Mar", "a", 1}, {"Jan", "b", 1}, {"Feb", "b", 1}}
	if got := labels(layOut(t, Chart{Kind: Bar, Points: points, Ordered: true}).across); got != "Jan|Feb|Mar" {
		t.Error(got)
	}
}

func TestTicksAreWhatAPersonWouldWrite(t *testing.T) {
	for _, c := range []struct {
		scale    Scale
		xs, want string
	}{
		{Numbers, "2019|2020|2021", "2019|2020|2021"},
		{Numbers, "1|2", "1|2"},
		{Numbers, "0.1|0.3|0.7", "0.1|0.15|0.2|0.25|0.3|0.35|0.4|0.45|0.5|0.55|0.6|0.65|0.7"},
		{Numbers, "0|30000000000", "0|5B|10B|15B|20B|25B|30B"},
		{Numbers, "10000001|10000003", "10,000,001|10,000,002|10,000,003"},
		{Times, "2024-02-28|2024-02-29|2024-03-01", "Feb 28, 2024|Feb 29|Mar 1"},
		{Times, "2023-01-17|2023-07-04", "Feb 2023|Mar|Apr|May|Jun|Jul"},
		{Times, "2020-01-01|2021-01-01", "2020|2021"},
		{Times, "2024-03-05", "Mar 5, 2024"},
		{Times, "2024-03-05 22:30:00|2024-03-06 01:00:00", "Mar 5, 2024 22:30|23:00|23:30|Mar 6 00:00|00:30|01:00"},
		{Names, "2025-02|2024-12", "Dec 2024|Jan 2025|Feb"},
	} {
		if got := labels(layOut(t, Chart{Kind: Line, XScale: c.scale, Points: over(c.xs)}).across); got != c.want {
			t.Errorf("%s: got %s, want %s", c.xs, got, c.want)
		}
	}
}

func TestEveryBarHasALabelOfItsOwn(t *testing.T) {
	const prefix = "The Department for the Maintenance of Roads and Bridges, Section "
	for _, count := range []int{3, 10, 80} {
		var points []Point
		for i := range count {
			name := prefix + string(rune('A'+i%26)) + string(rune('A'+i/26)) + strings.Repeat(" and so on", 4)
			points = append(points, Point{X: name, Y: 1})
		}
		f := layOut(t, Chart{Kind: Bar, Points: points})
		shown := strings.Split(labels(f.up), "|")
		if !f.up.isFlipped || countDistinct(shown) != count || f.height < float64(count*fontSize) {
			t.Errorf("%d bars in %g pixels have the labels %q", count, f.height, shown)
		}
	}
	const namesakes = "Smith|Jones|Smith"
	if got := labels(layOut(t, Chart{Kind: Bar, Points: over(namesakes)}).across); got != namesakes {
		t.Errorf("two rows of one name give %s", got)
	}
}

func TestALongSeriesOfBarsLiesAlongAnAxis(t *testing.T) {
	var points []Point
	for i := range 1000 {
		points = append(points, Point{X: strconv.Itoa(i), Y: 1})
	}
	if f := layOut(t, Chart{Kind: Bar, XScale: Numbers, Points: points}); len(f.across.ticks) > stepsAcross+1 {
		t.Error(labels(f.across))
	}
	points[0].X = "-1000000"
	if _, err := LayOut(Chart{Kind: Bar, XScale: Numbers, Points: points}); err == nil {
		t.Error("a thousand bars that need labels were drawn")
	}
}

func TestOnlyStackedSeriesAddUp(t *testing.T) {
	points := []Point{{"1", "a", 10}, {"1", "b", 20}, {"2", "a", 30}, {"2", "b", -5}, {"3", "b", 7}}
	for _, c := range []struct {
		chart Chart
		want  string
	}{
		{Chart{Kind: Bar}, "0:10 0:20 0:30 0:-5 0:7"},
		{Chart{Kind: Bar, Stacked: true}, "0:10 10:30 0:30 0:-5 0:7"},
		{Chart{Kind: Area, Stacked: true}, "0:10 0:30 0:0 10:30 0:-5 0:7"},
	} {
		c.chart.Points = points
		var spans []string
		for _, m := range layOut(t, c.chart).marks {
			spans = append(spans, fmt.Sprintf("%g:%g", m.y2, m.y))
		}
		if got := strings.Join(spans, " "); got != c.want {
			t.Errorf("%s, stacked %t: got %s, want %s", c.chart.Kind, c.chart.Stacked, got, c.want)
		}
	}
	if marks := layOut(t, Chart{Kind: Bar, Points: points}).marks; marks[0].x2 > marks[1].x+1e-9 {
		t.Errorf("the bars of a group overlap: %v", marks[:2])
	}
}

func TestALineBreaksAtANullAndShowsALonePoint(t *testing.T) {
	var points []Point
	for i := range 100 {
		points = append(points, Point{X: strconv.Itoa(i), Y: 1})
	}
	points[1].Y = math.NaN()
	f := layOut(t, Chart{Kind: Line, XScale: Numbers, Points: points})
	runs := slices.Collect(f.runs())
	if len(runs) != 2 || !runs[0][0].hasDot || runs[1][0].hasDot || f.Undrawn != 1 {
		t.Errorf("%d runs and %d undrawn, beginning %v", len(runs), f.Undrawn, f.marks[:2])
	}
}

func TestRowsOfOneXAreNotJoined(t *testing.T) {
	f := layOut(t, Chart{Kind: Line, X: "day", XScale: Numbers, Points: over("1|1|2|2")})
	if f.shape != dots || !strings.Contains(f.Text(), "the same day") {
		t.Error(f.Text())
	}
}

func TestAScatterPlotFitsBothAxes(t *testing.T) {
	f := layOut(t, Chart{Kind: Scatter, XScale: Numbers, Points: []Point{{X: "171", Y: 1003}, {X: "189", Y: 1019}}})
	if f.across.interval != (interval{170, 190}) || f.up.interval != (interval{1002, 1020}) {
		t.Error(f.across.interval, f.up.interval)
	}
}

func TestNoTwoSeriesShareAColour(t *testing.T) {
	var points []Point
	for i := range MaxSeries {
		points = append(points, Point{X: "a", Series: strconv.Itoa(i), Y: 1})
	}
	if f := layOut(t, Chart{Kind: Line, Points: points}); countDistinct(f.legend.colours) != MaxSeries {
		t.Error(f.legend.colours)
	}
	if _, err := LayOut(Chart{Kind: Line, Points: append(points, Point{X: "a", Series: "one more"})}); err == nil {
		t.Error("more series than colours were drawn")
	}
}

func TestAHeatmapsColoursAreThoseOfItsLegend(t *testing.T) {
	f := layOut(t, Chart{Kind: Heatmap, Points: []Point{{"a", "r", -35}, {"b", "r", 0}, {"a", "s", 80}}})
	var bands []string
	for _, m := range f.marks {
		bands = append(bands, m.caption+" in "+f.legend.labels[m.colour])
	}
	if got := strings.Join(bands, ", "); got != "-35 in -40 to -30, 80 in 70 to 80, 0 in 0 to 10" {
		t.Error(got)
	}
}

func randomChart(random *rand.Rand) Chart {
	awkward := []float64{0, 1, -1, 0.1, 1e-320, 1e-300, 1e300, -1e300, 1e308, 1 << 62, 2024, math.NaN(), math.Inf(1)}
	size := math.Pow(10, float64(random.IntN(40)-20))
	offset := float64(random.IntN(2)) * math.Pow(10, float64(random.IntN(20)))
	number := func() float64 {
		if random.IntN(8) == 0 {
			return awkward[random.IntN(len(awkward))]
		}
		return offset + random.NormFloat64()*size
	}
	c := Chart{
		Kind: Kinds[random.IntN(len(Kinds))], XScale: Scale(random.IntN(3)), Title: "<\x00&",
		Ordered: random.IntN(2) == 0, LogY: random.IntN(4) == 0, BinWidth: 2,
	}
	c.Stacked = !c.LogY && random.IntN(2) == 0
	c.LogX = c.XScale == Numbers && c.Kind == Scatter && random.IntN(2) == 0
	years := 1 + random.IntN(9998)
	for range random.IntN(1 << random.IntN(7)) {
		xs := []string{
			"<b>" + strconv.Itoa(random.IntN(50)), fmt.Sprint(number()),
			fmt.Sprintf("%04d-01-31", 1+random.IntN(years)),
		}
		p := Point{X: xs[c.XScale], Series: "\uffff" + strconv.Itoa(random.IntN(3)), Y: number()}
		if c.Kind == Histogram {
			p.X = strconv.Itoa(2 * random.IntN(20))
		}
		c.Points = append(c.Points, p)
	}
	return c
}

func TestAnyValuesGiveAWellFormedFigure(t *testing.T) {
	for seed := range uint64(3000) {
		f, err := LayOut(randomChart(rand.New(rand.NewPCG(seed, 1))))
		if err != nil || f.IsEmpty() {
			continue
		}
		if _, err := json.Marshal(f.VegaLite()); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if picture := f.SVG(); xml.Unmarshal([]byte(picture), new(any)) != nil || strings.Contains(picture, "NaN,") {
			t.Fatalf("seed %d: %s", seed, picture)
		}
		f.Text()

		isWithin := func(a axis, value float64) bool { return math.Abs(a.share(value)-0.5) < 0.501 }
		for _, m := range f.marks {
			if !isWithin(f.across, m.x) || !isWithin(f.up, m.y) {
				t.Fatalf("seed %d: %+v lies outside %v and %v", seed, m, f.across.interval, f.up.interval)
			}
		}
		for _, a := range []axis{f.across, f.up} {
			if a.hasGrid && f.chart.XScale != Times && countDistinct(strings.Split(labels(a), "|")) != len(a.ticks) {
				t.Fatalf("seed %d: the ticks are %s", seed, labels(a))
			}
		}
	}
}
