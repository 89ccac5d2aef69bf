package catalog

import (
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// The names that Spark gives to the catalog that every session has, and to two built-in databases.
const (
	SessionCatalog  = "spark_catalog"
	DefaultDatabase = "default"
	GlobalTemporary = "global_temp"
)

// Namespace identifies a database, as its Catalog spells it. That of temporary objects is the zero Namespace,
// and that of global temporary views has no Catalog.
type Namespace struct{ Catalog, Database string }

// IsTemporary reports whether no catalog stores the objects in n.
func (n Namespace) IsTemporary() bool { return n.Catalog == "" }

// Name returns that of an object in n.
func (n Namespace) Name(object string) Name {
	return Name{Catalog: n.Catalog, Database: n.Database, Object: strings.ToLower(object)}
}

// String spells the namespace as SQL, with its catalog unless that is the session's.
func (n Namespace) String() string {
	parts := Levels(n.Database)
	if !n.IsTemporary() && (n.Catalog != SessionCatalog || parts == nil) {
		parts = slices.Insert(parts, 0, n.Catalog)
	}
	return strings.Join(slice.Map(parts, types.QuoteName), ".")
}

// JoinLevels returns the name of a database within others. Only a level that would else be misread is quoted.
func JoinLevels(levels ...string) string {
	return strings.Join(slice.Map(levels, func(level string) string {
		if level == "" || strings.ContainsAny(level, ".`") {
			return types.QuoteName(level)
		}
		return level
	}), ".")
}

var joinedLevel = regexp.MustCompile("`(?:[^`]|``)*`|[^.]+")

// Levels is the inverse of JoinLevels.
func Levels(database string) (levels []string) {
	for _, level := range joinedLevel.FindAllString(database, -1) {
		if len(level) > 1 && level[0] == '`' {
			level = strings.ReplaceAll(level[1:len(level)-1], "``", "`")
		}
		levels = append(levels, level)
	}
	return levels
}

// Name identifies a table, a view, a function or a stream, as its Catalog spells it.
type Name struct {
	Catalog  string `json:"-"`
	Database string `json:"database"`
	Object   string `json:"object"`
}

// Temporary returns the name of a temporary object.
func Temporary(object string) Name { return Namespace{}.Name(object) }

// Namespace returns the database that the object is in.
func (n Name) Namespace() Namespace { return Namespace{n.Catalog, n.Database} }

// IsTemporary reports whether no catalog stores the object.
func (n Name) IsTemporary() bool { return n.Namespace().IsTemporary() }

// Parts returns the name as qualified as it can be.
func (n Name) Parts() []string {
	parts := append(Levels(n.Database), n.Object)
	if n.IsTemporary() {
		return parts
	}
	return slices.Insert(parts, 0, n.Catalog)
}

// Within returns the name of something that lies within the object, as t.snapshots does.
func (n Name) Within(object string) Name {
	return Name{Catalog: n.Catalog, Database: JoinLevels(append(Levels(n.Database), n.Object)...), Object: object}
}

// String spells the name as SQL, with its catalog unless that is the session's.
func (n Name) String() string {
	if n.Namespace() == (Namespace{}) {
		return types.QuoteName(n.Object)
	}
	return n.Namespace().String() + "." + types.QuoteName(n.Object)
}

// storable matches the names that Spark allows in its catalog, which are also safe as the names of files.
var storable = regexp.MustCompile(`^\w{1,200}$`)

// IsStorable reports whether a database, or an object in one, may have this name.
func IsStorable(name string) bool { return storable.MatchString(name) }

// CheckStorable reports an error unless it may.
func CheckStorable(name string) error {
	if !IsStorable(name) {
		return sqlerr.New("INVALID_SCHEMA_OR_RELATION_NAME",
			"`%s` cannot be stored: a name has at most 200 letters, digits and underscores.", name)
	}
	return nil
}
