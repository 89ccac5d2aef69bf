package ddl

import (
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/clones"
	"matchbook/engine/sqlerr"
)

// replace makes a table whose name is taken. After any failure, the name has either the old table or the new one.
func (c *creation) replace() (*outcome.Outcome, error) {
	if c.existing.IsView() {
		class := "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"
		if c.isLogged {
			class = "DELTA_CANNOT_WRITE_INTO_VIEW"
		}
		return nil, sqlerr.New(class, "`%s` is a view, which a table cannot replace.", c.Table).
			WithHint("Drop it first.").At(c.Table.Span)
	}
	if err := checkChangeable(c.scope, c.existing, "REPLACE TABLE"); err != nil {
		return nil, err
	}
	if _, err := c.scope.Catalog.Edit(c.scope.Context, c.existing.Name.Catalog); err != nil {
		return nil, err
	}
	folder, err := c.scope.Catalog.Location(c.scope.Context, c.existing)
	if err != nil {
		return nil, err
	}

	wasLogged := isLogged(c.scope, c.existing)
	writesFiles := c.isLogged || c.Query != nil
	switch {
	case wasLogged && c.isLogged:
		err = c.replaceInLog(folder)
	case c.table.IsManaged():
		err = c.replaceWithManaged()
	case !c.existing.IsManaged() && c.table.Storage.Location == folder && writesFiles && !wasLogged:
		err = c.replaceOwnFiles(folder)
	default:
		err = c.replaceWithExternal(folder)
	}
	if err == nil {
		c.scope.Cache.Remove(c.table.Name.Parts())
	}
	return c.confirm(err, "Replaced")
}

// replaceInLog commits a new version, and leaves the catalog as it is.
func (c *creation) replaceInLog(folder string) error {
	if asked := c.table.Storage.Location; asked != "" && asked != folder {
		return sqlerr.New("DELTA_TABLE_LOCATION_MISMATCH", "%s lies at %s, and REPLACE cannot move it.",
			c.table.Name, folder).WithHint("Leave out LOCATION, or drop the table first.").At(c.Table.Span)
	}
	c.table.Storage.Location = c.existing.Storage.Location
	return c.write()
}

func (c *creation) replaceWithManaged() error {
	if !c.existing.IsManaged() {
		if err := checkVacant(c.scope, c.table, "LOCATION_ALREADY_EXISTS"); err != nil {
			return err
		}
	}
	return c.swapFolder()
}

// swapFolder writes the new table aside, so that its query can read the old one, and then puts it in that one's place.
func (c *creation) swapFolder() error {
	ctx := c.scope.Context
	editable, err := c.scope.Catalog.Edit(ctx, c.table.Name.Catalog)
	if err != nil {
		return err
	}
	location := c.table.Storage.Location
	replacement, err := editable.BeginReplacement(ctx, c.existing, location)
	if err != nil {
		return err
	}
	defer replacement.Close()

	if c.Query == nil && !c.isLogged { // nothing is written, so the definition can be checked as it will stand
		err = c.write()
	} else {
		c.table.Storage.Location = replacement.Folder()
		err = c.write()
		c.table.Storage.Location = location
	}
	if err != nil {
		return err
	}
	folder, err := c.scope.Catalog.Location(ctx, c.table)
	if err != nil {
		return err
	}
	if err := clones.CheckUnneeded(ctx, c.scope.Host(), folder, folder); err != nil {
		return err
	}
	clones.RegisterMove(ctx, c.scope.Host(), replacement.Folder(), folder)
	return replacement.Commit(ctx, c.stored())
}

// replaceOwnFiles replaces an external table of plain files where it lies, if its folder holds nothing else.
func (c *creation) replaceOwnFiles(folder string) error {
	refusal := sqlerr.New("LOCATION_ALREADY_EXISTS",
		"The folder %s holds more than the files of %s, so it is not replaced.",
		folder, c.table.Name).WithHint("Write INSERT OVERWRITE, or give the table a folder of its own.")
	files, err := c.scope.Stores().Of(folder)
	if err != nil {
		return err
	}
	if disk, ok := files.(store.Disk); ok && disk.HoldsWorkingFolder(folder) {
		return refusal
	}
	own, err := c.formerFiles()
	if err != nil {
		return err
	}
	entry, err := files.Stat(c.scope.Context, folder)
	if err == nil && (!entry.IsFolder || !c.holdsOnly(files, entry, own)) {
		return refusal
	}
	if c.isLogged && c.Query == nil && len(own) > 0 { // which reads like a wish to keep the rows
		return sqlerr.New(occupied, "The folder %s holds plain files.", folder).
			WithHint("Write CONVERT TO DELTA to keep their rows.")
	}
	return c.swapFolder()
}

// formerFiles returns the paths of those that the replaced table reads.
func (c *creation) formerFiles() (map[string]bool, error) {
	opened, err := c.scope.Open(c.existing, nil)
	if err != nil {
		return nil, err
	}
	snapshot, err := opened.Snapshot(c.scope.Context)
	if err != nil {
		return nil, err
	}
	own := map[string]bool{}
	if listed, ok := snapshot.(source.FileSnapshot); ok {
		for _, path := range listed.Paths() {
			own[path] = true
		}
	}
	return own, nil
}

// holdsOnly reports whether a file or folder has nothing but some files, and the marks that writers leave beside them.
func (c *creation) holdsOnly(files store.Store, entry store.Entry, own map[string]bool) bool {
	name := entry.Name()
	switch {
	case entry.IsLink:
		return false
	case strings.HasPrefix(name, ".matchbook-"):
		return true
	case !entry.IsFolder:
		return own[entry.Path] || name == "_SUCCESS" || strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc")
	}
	entries, err := files.List(c.scope.Context, entry.Path)
	for _, inner := range entries {
		if !c.holdsOnly(files, inner, own) {
			return false
		}
	}
	return err == nil
}

// replaceWithExternal makes the table at its LOCATION as CREATE TABLE would, and then gives it the name.
func (c *creation) replaceWithExternal(formerFolder string) error {
	if _, isInside := store.Rel(formerFolder, c.table.Storage.Location); isInside && c.existing.IsManaged() {
		return sqlerr.New("LOCATION_ALREADY_EXISTS", "That LOCATION lies among the files of %s, which go with it.",
			c.table.Name).WithHint("Leave out LOCATION.").At(c.Table.Span)
	}
	ctx := c.scope.Context
	editable, err := c.scope.Catalog.Edit(ctx, c.table.Name.Catalog)
	if err != nil {
		return err
	}
	staged, err := c.stageAtFreeLocation()
	if err != nil {
		return err
	}
	defer staged.Close()
	if err := checkUncloned(c.scope, c.existing); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return err
	}

	if !c.existing.IsManaged() {
		release, err := editable.Lock(ctx)
		if err != nil {
			return err
		}
		defer release()
		return putTable(c.scope, c.stored())
	}
	replacement, err := editable.BeginReplacement(ctx, c.existing, "")
	if err != nil {
		return err
	}
	defer replacement.Close()
	return replacement.Commit(ctx, c.stored())
}
