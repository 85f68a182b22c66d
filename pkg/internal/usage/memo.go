package usage

const (
	memoBytes = 2 << 20
	// entryBytes is a map's own cost for one entry.
	entryBytes = 64
)

// memo is a cache of bounded size. When it is full it forgets the entries
// that were not used since it was last full.
type memo[V any] struct {
	recent, older map[string]sized[V]
	bytes         int
}

type sized[V any] struct {
	value V
	bytes int
}

func (m *memo[V]) get(key []byte) (V, bool) {
	if held, found := m.recent[string(key)]; found {
		return held.value, true
	}
	held, found := m.older[string(key)]
	if found {
		m.put(key, held.value, held.bytes)
	}
	return held.value, found
}

// put stores a value that holds about that many bytes.
func (m *memo[V]) put(key []byte, value V, bytes int) {
	if m.recent == nil || m.bytes > memoBytes {
		m.older, m.recent, m.bytes = m.recent, map[string]sized[V]{}, 0
	}
	m.recent[string(key)] = sized[V]{value, bytes}
	m.bytes += len(key) + bytes + entryBytes
}
