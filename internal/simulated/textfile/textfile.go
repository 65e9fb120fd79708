// Package textfile reads a file that somebody has typed.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largest = 256 << 20

// Read returns a file's text, from UTF-8 or from UTF-16 with a byte order mark, and with "\n" for each line end.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largest+1))
	if err != nil {
		return "", err
	} else if len(content) > largest {
		return "", fmt.Errorf("%s is larger than %d MiB", path, largest>>20)
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), nil
}
