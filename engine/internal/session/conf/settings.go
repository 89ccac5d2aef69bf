// Package conf holds a session's settings: those that Matchbook honours, checked
// and parsed, and any others, which are only stored.
package conf

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// Options are the settings that Matchbook honours, as the engine uses them.
type Options struct {
	TSV                          bool
	DisplayRows, ScrollRows      int
	PrintHeader, HivePrintHeader bool

	MemoryLimit    int64
	SpillDir       string
	Threads        int
	Warehouse      string
	DefaultFormat  string             // of a table without USING
	Catalogs       map[string]Catalog // beside the one in Warehouse
	DefaultCatalog string

	GuardFormulas       bool // in exported CSV
	DynamicOverwrite    bool // INSERT OVERWRITE replaces only the partitions that it has rows for
	InferPartitionTypes bool

	ANSI             bool
	CaseSensitive    bool
	LastKeyWins      bool
	LegacyTime       bool
	IgnoreNullFields bool
	Zone             *time.Location
	Substitute       bool

	AutoMergeSchema bool
	UserMetadata    string
	GuardRetention  bool  // VACUUM refuses a shorter one than the table's
	MinFileSize     int64 // OPTIMIZE joins smaller files
	MaxFileSize     int64 // into files of this size

	RecursionLevelLimit int
	RecursionRowLimit   int
	MaxPivotValues      int
	MaxTransposeValues  int

	ExcludedRules      []string // by the last part of their names
	BroadcastThreshold int64    // in bytes; negative turns broadcast joins off
	ConvertJoins       bool     // false turns them off too

	SecretPattern, SecretOptionPattern *regexp.Regexp // for keys and values
	SecretTextPattern                  *regexp.Regexp // for the text of plans; nil hides nothing
}

// Redactor returns what hides the secrets among settings, options and properties.
func (o Options) Redactor() secret.Redactor {
	return secret.Redactor{o.SecretPattern, o.SecretOptionPattern}
}

// RedactedPlan returns a piece of a plan's text as it may be shown.
func (o Options) RedactedPlan(text string) string {
	text = secret.InAddresses(text)
	if o.SecretTextPattern == nil {
		return text
	}
	return o.SecretTextPattern.ReplaceAllLiteralString(text, secret.Redacted)
}

// Settings are the keys and values of one session.
type Settings struct {
	Options

	launch map[string]string
	values map[string]string // those that were set, at launch or since
	shared *shared
}

// New returns an engine's settings: the default ones, overridden by those given at launch.
func New(launch map[string]string) (*Settings, error) {
	s := &Settings{launch: maps.Clone(launch), shared: &shared{values: map[string]string{}}}
	return s, s.change(launch)
}

// change is replace, and tells the engine's other sessions.
func (s *Settings) change(values map[string]string) error {
	before := s.values
	if err := s.replace(values); err != nil {
		return err
	}
	s.shared.update(before, values)
	return nil
}

// replace makes values the session's, if all of them are valid.
func (s *Settings) replace(values map[string]string) error {
	for key, value := range values {
		if err := checkAvailable(key, value); err != nil {
			return err
		}
		if _, ok := known[key]; !ok && strings.HasPrefix(key, "matchbook.") {
			return sqlerr.New("SQL_CONF_NOT_FOUND", "There is no setting `%s`.", key).Suggesting(key, Keys())
		}
	}
	if values[auditBranch] != "" {
		return sqlerr.NotImplemented("the setting %s", auditBranch).WithHint("Read the branch as TABLE.branch_NAME.")
	}
	options := Options{Catalogs: catalogsIn(values)}
	for key, setting := range known {
		value, ok := values[key]
		if !ok {
			value = setting.initial()
		}
		if problem := setting.parse(strings.TrimSpace(value), &options); problem != nil {
			return sqlerr.New("INVALID_CONF_VALUE."+problem.class,
				"`%s` must be %s, not '%s'.", key, problem.wanted, value)
		}
	}
	s.Options = options
	s.values = merged(nil, values)
	return nil
}

// Set changes one setting. It returns a warning if Spark would act on the setting and Matchbook will not.
func (s *Settings) Set(key, value string) (warning string, err error) {
	values := maps.Clone(s.values)
	values[key] = value
	if err := s.change(values); err != nil {
		return "", err
	}
	return warningFor(key, value), nil
}

// Reset returns one setting to its value at launch.
func (s *Settings) Reset(key string) error {
	values := maps.Clone(s.values)
	copyKey(values, s.launch, key)
	return s.change(values)
}

// ResetAll returns every setting to its value at launch.
func (s *Settings) ResetAll() error { return s.change(s.launch) }

// Get returns the value of a setting that was set or has a default.
func (s *Settings) Get(key string) (string, bool) {
	if value, ok := s.values[key]; ok {
		return value, true
	}
	if setting, ok := known[key]; ok {
		return setting.initial(), true
	}
	return "", false
}

// Values returns the settings that were set. The map must not be changed.
func (s *Settings) Values() map[string]string { return s.values }

// Changed returns the keys that were set, in order.
func (s *Settings) Changed() []string { return slices.Sorted(maps.Keys(s.values)) }

// Keys returns the keys that Matchbook honours, in order.
func Keys() []string { return slices.Sorted(maps.Keys(known)) }

// Meaning describes a setting that Matchbook honours.
func Meaning(key string) string { return known[key].meaning }

// Semantics are the settings that decide what a query means. A view or function keeps those it was defined under.
type Semantics struct {
	ANSI             bool   `json:"ansi"`
	CaseSensitive    bool   `json:"caseSensitive"`
	Zone             string `json:"timeZone"`
	LastKeyWins      bool   `json:"lastKeyWins,omitempty"`
	LegacyTime       bool   `json:"legacyTime,omitempty"`
	WritesNullFields bool   `json:"writesNullFields,omitempty"`
}

// Semantics returns the part of o that a definition keeps.
func (o Options) Semantics() Semantics {
	return Semantics{
		ANSI:             o.ANSI,
		CaseSensitive:    o.CaseSensitive,
		Zone:             o.Zone.String(),
		LastKeyWins:      o.LastKeyWins,
		LegacyTime:       o.LegacyTime,
		WritesNullFields: !o.IgnoreNullFields,
	}
}
