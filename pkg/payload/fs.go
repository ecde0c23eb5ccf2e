package payload

import "io/fs"

// PackFS archives every file of a tree.
func PackFS(tree fs.FS) (*Archive, error) {
	files := Files{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return Pack(files)
}
