package explain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/cli/command"
	"github.com/axlefleet/axle/pkg/explain/diff"
	"github.com/axlefleet/axle/pkg/source"
)

// checkout is a working tree. A folder outside Git is one with no remote.
type checkout struct {
	root, branch string
	remotes      []string
}

// checkouts reads the working trees that hold some folders, for the GitRepos that follow them or the one named.
func checkouts(ctx context.Context, hub client.Reader, proposal *diff.Proposal, folders []string, named string) (map[client.ObjectKey]*source.Snapshot, error) {
	if named != "" && len(folders) > 1 {
		return nil, command.Usagef("--gitrepo takes one folder")
	}
	found, read := map[client.ObjectKey]*source.Snapshot{}, map[string]bool{}
	for _, folder := range folders {
		tree, err := checkoutOf(folder)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		} else if read[tree.root] {
			continue
		}
		read[tree.root] = true
		keys := []client.ObjectKey{{Namespace: proposal.Namespace, Name: named}}
		if named == "" {
			if keys, err = tree.followers(ctx, hub, proposal.Namespace); err != nil {
				return nil, err
			}
		}
		if len(keys) == 0 {
			return nil, fmt.Errorf("%s is a Fleet folder, and no GitRepo follows a remote of its checkout; name one with --gitrepo and -n", folder)
		}
		snapshot, err := source.FromFS(os.DirFS(tree.root), "local")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tree.root, err)
		}
		for _, key := range keys {
			found[key] = snapshot
		}
	}
	return found, nil
}

func checkoutOf(folder string) (*checkout, error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, os.ErrNotExist
	}
	repository, err := git.PlainOpenWithOptions(root, &git.PlainOpenOptions{DetectDotGit: true, EnableDotGitCommonDir: true})
	if err != nil {
		return &checkout{root: root}, nil //nolint:nilerr // Then the folder is all there is.
	}
	tree, err := repository.Worktree()
	if err != nil {
		return nil, err
	}
	c := &checkout{root: tree.Filesystem.Root()}
	if head, err := repository.Head(); err == nil {
		c.branch = head.Name().Short()
	}
	remotes, err := repository.Remotes()
	for _, remote := range remotes {
		c.remotes = append(c.remotes, remote.Config().URLs...)
	}
	return c, err
}

// followers are the GitRepos of a checkout's remotes: those on its branch if there are any, and else all.
func (c *checkout) followers(ctx context.Context, hub client.Reader, home string) ([]client.ObjectKey, error) {
	var repos fleetv1.GitRepoList
	err := hub.List(ctx, &repos)
	if apierrors.IsForbidden(err) {
		err = hub.List(ctx, &repos, client.InNamespace(home))
	}
	var all, onBranch []client.ObjectKey
	for i := range repos.Items {
		repo := &repos.Items[i]
		// One that is pinned to a revision would not take the change.
		if repo.Spec.Revision == "" && slices.ContainsFunc(c.remotes, func(url string) bool { return source.SameRepository(url, repo.Spec.Repo) }) {
			if all = append(all, client.ObjectKeyFromObject(repo)); repo.Spec.Branch == c.branch {
				onBranch = append(onBranch, client.ObjectKeyFromObject(repo))
			}
		}
	}
	if len(onBranch) > 0 {
		return onBranch, nil
	}
	return all, err
}
