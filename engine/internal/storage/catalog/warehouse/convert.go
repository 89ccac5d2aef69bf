package warehouse

import (
	"context"
	"reflect"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// conversion is the part of a pending change that gives a table a log. It has happened once the log is there.
type conversion struct {
	Becomes *catalog.Table `json:"becomes"`
	Folder  string         `json:"folder"`
	Log     string         `json:"log"`
}

var _ catalog.Converter = (*warehouse)(nil)

func (w *warehouse) ConvertTable(ctx context.Context, c catalog.Conversion) error {
	release, err := w.Lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	name := c.Former.Name
	current, err := w.tables().Get(ctx, name)
	if err != nil {
		return err
	}
	isSame := current != nil && reflect.DeepEqual(current.Storage, c.Former.Storage) &&
		reflect.DeepEqual(current.Columns, c.Former.Columns)
	if !isSame {
		return sqlerr.New("DELTA_METADATA_CHANGED", "%s was changed while it was being converted.", name).
			WithHint("Run the statement again.")
	}
	return w.carryOut(ctx, pending{Table: name, Conversion: &conversion{c.Becomes, c.Folder, c.Log}}, c.Commit)
}

func (w *warehouse) finishConversion(ctx context.Context, name catalog.Name, c conversion) error {
	s, err := w.stores.Of(c.Folder)
	if err != nil {
		return err
	}
	release, err := store.LockShared(ctx, s, c.Folder) // which undoes a commit that was cut short
	if err != nil {
		return store.Unreadable(c.Folder, err)
	}
	defer release()
	if isEmpty, err := store.IsEmpty(ctx, s, c.Log); isEmpty || err != nil {
		return err
	}
	return w.tables().Put(ctx, name, c.Becomes)
}
