// Package permission forwards to code/permission, for the conformance test that imports this path.
package permission

import "github.com/permgate/permgate/pkg/internal/code/permission"

// Permission is that of code/permission.
type Permission = permission.Permission

// The names that the test uses.
const (
	Filesystem = permission.Filesystem
	Credential = permission.Credential
	Read       = permission.Read
)
