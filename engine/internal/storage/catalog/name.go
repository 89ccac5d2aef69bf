package catalog

import (
	"regexp"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// The names that Spark gives to the catalog that every session has, and to two built-in databases.
const (
	SessionCatalog  = "spark_catalog"
	DefaultDatabase = "default"
	GlobalTemporary = "global_temp"
)

// Namespace identifies a database, in lower case. That of temporary objects is the zero Namespace,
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
	if n.IsTemporary() || n.Catalog == SessionCatalog {
		return types.QuoteName(n.Database)
	}
	return types.QuoteName(n.Catalog) + "." + types.QuoteName(n.Database)
}

// Name identifies a table, a view, a function or a stream, in lower case.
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
	switch {
	case n.Database == "":
		return []string{n.Object}
	case n.Catalog == "":
		return []string{n.Database, n.Object}
	default:
		return []string{n.Catalog, n.Database, n.Object}
	}
}

// NameOf is the inverse of Parts.
func NameOf(parts []string) Name {
	full := append(make([]string, 3-len(parts), 3), parts...)
	return Name{Catalog: full[0], Database: full[1], Object: full[2]}
}

// String spells the name as SQL, with its catalog unless that is the session's.
func (n Name) String() string {
	if n.Database == "" {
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
