package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/axlefleet/axle/deploy"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/local"
)

// applyExample publishes the example repository, applies the example site and application, and returns the repository's folder.
func applyExample(ctx context.Context, folder local.Folder) (string, error) {
	repository := filepath.Join(folder.Repositories(), exampleApplication)
	if _, err := os.Stat(repository); errors.Is(err, fs.ErrNotExist) {
		if err := createRepository(repository); err != nil {
			return "", fmt.Errorf("creating the example repository: %w", err)
		}
	}
	url, err := folder.GitURL(exampleApplication)
	if err != nil {
		return "", err
	}
	objects, err := deploy.Example(url)
	if err != nil {
		return "", err
	}
	hub, err := folder.Client(local.Hub)
	if err != nil {
		return "", err
	}
	return repository, kube.Install(ctx, hub, deploy.FieldManager, objects)
}

// createRepository builds the repository aside, so that an interrupted demo leaves no half of one.
func createRepository(dir string) error {
	draft := dir + ".draft"
	if err := errors.Join(os.RemoveAll(draft), os.CopyFS(draft, deploy.ExampleRepository())); err != nil {
		return err
	}
	repository, err := git.PlainInitWithOptions(draft, &git.PlainInitOptions{InitOptions: git.InitOptions{DefaultBranch: plumbing.Main}})
	if err != nil {
		return err
	}
	tree, err := repository.Worktree()
	if err != nil {
		return err
	}
	if _, err := tree.Add("."); err != nil {
		return err
	}
	author := &object.Signature{Name: "axle demo", Email: "demo@example.com", When: time.Now()}
	if _, err := tree.Commit("Add the shop", &git.CommitOptions{Author: author}); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}
