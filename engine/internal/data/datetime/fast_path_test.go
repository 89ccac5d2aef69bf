package datetime

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
	"unsafe"
)

func TestKeptOffsetsAreThoseOfTheZone(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"Europe/Oslo", "America/Sao_Paulo", "Africa/Cairo", "Australia/Lord_Howe", "+05:45"} {
		zone, _ := LoadZone(name)
		instants := []int64{math.MinInt64, math.MaxInt64}
		for range 20_000 {
			at := time.UnixMicro(r.Int64N(80_000*Day) - 35_000*Day).In(zone)
			_, change := at.ZoneBounds()
			instants = append(instants, at.UnixMicro(), change.UnixMicro()-1, change.UnixMicro())
		}
		for _, instant := range instants {
			if got, want := Offset(instant, zone), lookUpOffset(instant, zone); got != want {
				t.Fatalf("%s at %d is ahead by %d, want %d", name, instant, got, want)
			}
		}
	}
}

func TestLayoutsAgreeWithTheirPatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"yyyy", "MM", "dd", "HH", "mm", "ss", "S", "SSS", "SSSSSSSSS", "-", "/", " ", "'T'", "年", "'1'"}
	const typos = "0123456789 -+/:t\x00\xb0"
	tried := 0
	for range 3000 {
		text := ""
		for _, i := range r.Perm(len(pieces))[:2+r.IntN(6)] {
			text += pieces[i]
		}
		p, err := CompileParse(text)
		if err != nil || p.layout == nil {
			continue
		}
		tried++
		plain := *p
		plain.layout = nil

		for range 20 {
			instant := r.Int64N(4_000_000*Day) - 800_000*Day
			spelled := p.Append(nil, instant, time.UTC)
			if want := plain.Format(instant, time.UTC); string(spelled) != want {
				t.Fatalf("%s writes %s, want %s", text, spelled, want)
			}
			for range r.IntN(3) {
				spelled[r.IntN(len(spelled))] = typos[r.IntN(len(typos))]
			}
			got, ok := p.Parse(string(spelled), time.UTC)
			if want, wantOK := plain.Parse(string(spelled), time.UTC); got != want || ok != wantOK {
				t.Fatalf("%s reads %q as %d, %t; want %d, %t", text, spelled, got, ok, want, wantOK)
			}
		}
	}
	if tried < 500 {
		t.Errorf("only %d patterns had a layout", tried)
	}
}

func TestAZoneDoesNotKeepTheMemoryOfItsName(t *testing.T) {
	name := []byte("Asia/Thimphu")
	zone, _ := LoadZone(unsafe.String(&name[0], len(name)))
	clear(name)
	if again, _ := LoadZone("Asia/Thimphu"); again != zone || zone.String() != "Asia/Thimphu" {
		t.Errorf("the zone is now named %q", zone)
	}
}
