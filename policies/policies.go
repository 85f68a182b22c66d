// Package policies embeds permgate's data: the tier catalogue, the presets, the
// classes of settings keys, the skill risk tables and the manifest's JSON Schema.
package policies

import "embed"

// Files holds this folder's data. Only manifest.schema.json and presets/ keep
// their names and formats from one release to the next.
//
//go:embed *.json *.yml presets tiers
var Files embed.FS
