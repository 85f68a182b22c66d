package agent

// PairEdits says which of the items that are gone each new one is an edit of: its index, or -1.
// Two are paired where they alone share what an edit is likely to leave.
func PairEdits(gone, added []Identity) []int {
	earlier, taken := make([]int, len(added)), make([]bool, len(gone))
	for i := range earlier {
		earlier[i] = -1
	}
	for _, kept := range []func(Identity) Identity{
		Identity.Stable,
		func(id Identity) Identity { id = id.Stable(); id.Matcher = ""; return id },
		func(id Identity) Identity { id = id.Stable(); id.Run = ""; return id },
	} {
		old, live := map[Identity][]int{}, map[Identity][]int{}
		for i, id := range gone {
			if !taken[i] {
				old[kept(id)] = append(old[kept(id)], i)
			}
		}
		for i, id := range added {
			if earlier[i] < 0 {
				live[kept(id)] = append(live[kept(id)], i)
			}
		}
		for key, own := range live {
			if len(own) == 1 && len(old[key]) == 1 {
				earlier[own[0]], taken[old[key][0]] = old[key][0], true
			}
		}
	}
	return earlier
}

// Stable returns what names an item whatever its content.
func (id Identity) Stable() Identity {
	id.Value, id.Digest = "", ""
	if id.Kind == Server {
		id.Run = ""
	}
	return id
}
