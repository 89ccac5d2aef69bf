// Package connect is both ends of Spark Connect. A Switch sends statements to Apache Spark, and moves rows between it
// and the embedded engine. A Server has the embedded engine answer Spark's clients.
package connect

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/client"
	"matchbook/engine/connect/internal/remote"
	"matchbook/engine/internal/session"
	"matchbook/engine/sqlerr"
)

// embedded is what footers call the embedded engine.
const embedded = "embedded engine"

// Switch is a back end that passes each statement to the embedded engine or to Spark, as %connect has chosen.
// Both sessions last until it is closed.
type Switch struct {
	local    *session.Session
	settings map[string]string // those given at launch that are for Spark too

	spark    *remote.Session // the latest, whether or not it is in use
	onSpark  bool
	pending  string   // the address given at launch, until a statement has opened it
	warnings []string // from opening the session, for its first result
}

var (
	_ backend.Backend   = (*Switch)(nil)
	_ backend.Streamer  = (*Switch)(nil)
	_ backend.Connector = (*Switch)(nil)
	_ backend.Piper     = (*Switch)(nil)
)

// NewSwitch returns a back end over local, which comes from engine.NewSession with the same settings.
// Unless address is empty or local, statements go to that Spark from the first, which opens the session.
func NewSwitch(local backend.Backend, settings map[string]string, address string) (*Switch, error) {
	embeddedSession, ok := local.(*session.Session)
	if !ok {
		return nil, errors.New("connect: the local back end is not the embedded engine")
	}
	s := &Switch{local: embeddedSession, settings: maps.Clone(settings)}
	maps.DeleteFunc(s.settings, func(key, _ string) bool {
		return strings.HasPrefix(key, "matchbook.") || key == "spark.sql.warehouse.dir"
	})
	address = strings.TrimSpace(address)
	if address != "" && !localMaster.MatchString(address) {
		s.onSpark = true
		s.pending = address
	}
	return s, nil
}

// localMaster matches local, and the local[4] with which PySpark is told to start a server of its own.
var localMaster = regexp.MustCompile(`(?i)^local(\[.*\])?$`)

// Close ends the embedded session, and releases the one on Spark, if there is one.
func (s *Switch) Close() {
	s.local.Close()
	if s.spark != nil {
		s.spark.Close()
		s.spark = nil
	}
}

// Connect sends later statements to the Spark at an sc:// address, or for "local" to the embedded engine.
// With no address, it says where they go. If it fails, nothing changes.
func (s *Switch) Connect(ctx context.Context, address string) (*backend.Result, error) {
	began := time.Now()
	switch {
	case localMaster.MatchString(address):
		s.onSpark = false
	case address != "":
		if err := s.open(ctx, address); err != nil {
			return nil, err
		}
		s.onSpark = true
	case s.onSpark:
		if _, err := s.remote(ctx); err != nil {
			return nil, err
		}
		if err := s.spark.Check(ctx); err != nil {
			return nil, err
		}
	}

	result := &backend.Result{Confirmation: "Statements run in the " + embedded, Elapsed: time.Since(began)}
	if s.onSpark {
		result.Confirmation = "Statements run on " + s.spark.Name()
		result.Warnings = s.warnings
		s.warnings = nil
	}
	return result, nil
}

// open keeps the latest session if that is what the address asks for, and Spark still has it.
func (s *Switch) open(ctx context.Context, text string) error {
	address, err := client.ParseAddress(text)
	if err != nil {
		return err
	}
	previous := s.spark
	if previous != nil && previous.Address.Equal(address) {
		if err := previous.Check(ctx); !previous.Lost() {
			return err
		}
	}

	opened, warnings, err := remote.Open(ctx, address, s.settings)
	if err != nil {
		return err
	}
	if previous != nil {
		if previous.Lost() {
			warnings = append(warnings,
				"This is a new session, without the temporary views, settings and results of the one that Spark lost.")
		}
		previous.HandOver(opened)
	}

	s.spark = opened
	s.pending = ""
	s.warnings = warnings
	return nil
}

// remote returns the session on Spark, which need not be in use.
func (s *Switch) remote(ctx context.Context) (*remote.Session, error) {
	if s.pending != "" {
		if err := s.open(ctx, s.pending); err != nil {
			e := sqlerr.From(err)
			hint := e.Hint + " The address is that of SPARK_REMOTE; %connect local uses the embedded engine."
			return nil, e.WithHint("%s", strings.TrimSpace(hint))
		}
	}
	if s.spark == nil {
		return nil, sqlerr.New("NO_ACTIVE_SESSION", "There is no session on Spark.").
			WithHint("Start one with %%connect sc://HOST:PORT.")
	}
	s.spark.LimitMemory(s.local.Settings.MemoryLimit)
	return s.spark, nil
}
