package vec

// BatchBytes is the size at which a reader ends a batch, however few rows it has.
const BatchBytes = 4 << 20
