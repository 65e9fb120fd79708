//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

func socketIn(*os.File) (*os.File, error) { return nil, errors.ErrUnsupported }
