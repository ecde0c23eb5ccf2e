package payload

import "io/fs"

// PackFS archives every file of a tree.
func PackFS(tree fs.FS) (*Archive, error) {
	files := Files{}
	var size int64
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = ReadFile(tree, name, &size)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return Pack(files)
}

// ReadFile reads a file that is bound for a payload, and adds its size to total. It refuses, unread, one that takes
// total past MaxSize: links can make a small tree endless.
func ReadFile(tree fs.FS, name string, total *int64) ([]byte, error) {
	info, err := fs.Stat(tree, name)
	if err != nil {
		return nil, err
	}
	if *total += info.Size(); *total > MaxSize {
		return nil, errTooLarge
	}
	return fs.ReadFile(tree, name)
}
