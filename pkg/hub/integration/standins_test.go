package integration_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

const adminPassword = "s3cret&pass"

// standIn is what the stand-ins for Keycloak and Nexus share. They follow the published REST APIs; neither is the real thing.
type standIn struct {
	*sourcetest.Server
	sync.Mutex
	mux           *http.ServeMux
	reads, writes int
}

// handle serves a pattern with a function that returns a status and a body.
func (s *standIn) handle(pattern string, allowed func(*http.Request) bool, serve func(r *http.Request, body []byte) (int, any)) {
	s.mux.HandleFunc(pattern, func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.Lock()
		defer s.Unlock()
		status, answer := http.StatusUnauthorized, any(nil)
		if allowed(r) {
			status, answer = serve(r, body)
		}
		if r.Method == http.MethodGet {
			s.reads++
		} else if !strings.HasSuffix(r.URL.Path, "/token") {
			s.writes++
		}
		if out.WriteHeader(status); answer != nil {
			_ = json.NewEncoder(out).Encode(answer)
		}
	})
}

func (s *standIn) counts() (reads, writes int) {
	s.Lock()
	defer s.Unlock()
	return s.reads, s.writes
}

// keycloak serves the realm "corp" under /auth, as RHSSO 7 does. The IDs of clients, users and groups are their names.
type keycloak struct {
	standIn
	users, groups sets.Set[string]
	// roles is keyed by CLIENT/NAME.
	roles map[string]*clientRole
	// A token lasts for a number of requests.
	token, uses int
}

type clientRole struct {
	description string
	// holders is keyed by "users" and "groups".
	holders map[string]sets.Set[string]
}

func newRole(description string, users ...string) *clientRole {
	return &clientRole{description, map[string]sets.Set[string]{"users": sets.New(users...), "groups": sets.New[string]()}}
}

func (w *world) startKeycloak(options ...sourcetest.Option) *keycloak {
	k := &keycloak{users: sets.New("ann", "anna", "bob+x@example.org"), groups: sets.New("ops team"), roles: map[string]*clientRole{}}
	k.mux = http.NewServeMux()
	k.handle("POST /auth/realms/master/protocol/openid-connect/token", func(*http.Request) bool { return true }, func(_ *http.Request, body []byte) (int, any) {
		if string(body) != "client_id=admin-cli&grant_type=password&password=s3cret%26pass&username=admin" {
			return http.StatusUnauthorized, object{"error": "invalid_grant"}
		}
		k.token, k.uses = k.token+1, 0
		return http.StatusOK, object{"access_token": fmt.Sprint("token-", k.token)}
	})
	for pattern, serve := range map[string]func(*http.Request, []byte) (int, any){
		"GET /clients": k.findClient, "POST /clients/{client}/roles": k.createRole,
		"GET /clients/{client}/roles/{role}": k.role, "DELETE /clients/{client}/roles/{role}": k.role, "GET /clients/{client}/roles/{role}/{kind}": k.holders,
		"GET /users": k.findUser, "GET /group-by-path/{name}": k.findGroup,
		"POST /{kind}/{id}/role-mappings/clients/{client}": k.assign, "DELETE /{kind}/{id}/role-mappings/clients/{client}": k.assign,
	} {
		k.handle(strings.Replace(pattern, " ", " /auth/admin/realms/corp", 1), func(r *http.Request) bool {
			k.uses++
			return r.Header.Get("Authorization") == fmt.Sprint("Bearer token-", k.token) && k.uses < 200
		}, serve)
	}
	k.Server = sourcetest.NewServer(w.t, k.mux, options...)
	w.secret("admin", fmt.Sprintf("username: admin, password: %q", adminPassword))
	return k
}

func (k *keycloak) findClient(r *http.Request, _ []byte) (int, any) {
	if name := r.URL.Query().Get("clientId"); name == "vault" || name == "nexus" {
		return http.StatusOK, []object{{"id": name, "clientId": name}}
	}
	return http.StatusOK, []object{}
}

func (k *keycloak) createRole(r *http.Request, body []byte) (int, any) {
	var role struct{ Name, Description string }
	if json.Unmarshal(body, &role) != nil || k.roles[r.PathValue("client")+"/"+role.Name] != nil {
		return http.StatusConflict, object{"errorMessage": "Role already exists"}
	}
	k.roles[r.PathValue("client")+"/"+role.Name] = newRole(role.Description)
	return http.StatusCreated, nil
}

func (k *keycloak) role(r *http.Request, _ []byte) (int, any) {
	key := r.PathValue("client") + "/" + r.PathValue("role")
	switch {
	case k.roles[key] == nil:
		return http.StatusNotFound, object{"error": "Could not find role"}
	case r.Method == http.MethodDelete:
		delete(k.roles, key)
		return http.StatusNoContent, nil
	}
	return http.StatusOK, object{"id": key, "name": r.PathValue("role"), "description": k.roles[key].description}
}

func (k *keycloak) holders(r *http.Request, _ []byte) (int, any) {
	first, _ := strconv.Atoi(r.URL.Query().Get("first"))
	names, page := sets.List(k.roles[r.PathValue("client")+"/"+r.PathValue("role")].holders[r.PathValue("kind")]), []object{}
	for _, name := range names[min(first, len(names)):min(first+100, len(names))] {
		if r.PathValue("kind") == "users" {
			page = append(page, object{"id": name, "username": name})
		} else {
			page = append(page, object{"id": name, "name": name, "path": "/" + name})
		}
	}
	return http.StatusOK, page
}

// findUser ignores exact, as old servers do.
func (k *keycloak) findUser(r *http.Request, _ []byte) (int, any) {
	found := []object{}
	for _, name := range slices.Backward(sets.List(k.users)) {
		if strings.Contains(name, r.URL.Query().Get("username")) {
			found = append(found, object{"id": name, "username": name})
		}
	}
	return http.StatusOK, found
}

func (k *keycloak) findGroup(r *http.Request, _ []byte) (int, any) {
	if name := r.PathValue("name"); k.groups.Has(name) {
		return http.StatusOK, object{"id": name, "name": name, "path": "/" + name}
	}
	return http.StatusNotFound, object{"error": "Group path does not exist"}
}

func (k *keycloak) assign(r *http.Request, body []byte) (int, any) {
	var roles []struct{ ID, Name string }
	if json.Unmarshal(body, &roles) != nil || len(roles) != 1 || roles[0].ID != r.PathValue("client")+"/"+roles[0].Name {
		return http.StatusNotFound, object{"error": "Role not found"}
	}
	if holders := k.roles[roles[0].ID].holders[r.PathValue("kind")]; r.Method == http.MethodPost {
		holders.Insert(r.PathValue("id"))
	} else {
		holders.Delete(r.PathValue("id"))
	}
	return http.StatusNoContent, nil
}

// state lists each role's holders.
func (k *keycloak) state() map[string]string {
	k.Lock()
	defer k.Unlock()
	state := map[string]string{}
	for key, role := range k.roles {
		state[key] = strings.Join(append(sets.List(role.holders["users"]), sets.List(role.holders["groups"])...), ", ")
	}
	return state
}

// nexus refuses references to what is missing, and the deletion of what is referred to.
type nexus struct {
	standIn
	// objects is keyed by COLLECTION/NAME.
	objects map[string]object
}

func (w *world) startNexus() *nexus {
	n := &nexus{objects: map[string]object{}}
	n.mux = http.NewServeMux()
	for _, pattern := range []string{
		"POST /{collection}", "POST /privileges/repository-content-selector", "PUT /privileges/repository-content-selector/{name}",
		"GET /{collection}/{name}", "PUT /{collection}/{name}", "DELETE /{collection}/{name}",
	} {
		n.handle(strings.Replace(pattern, " ", " /service/rest/v1/security", 1), func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == "admin" && password == adminPassword
		}, n.serve)
	}
	n.Server = sourcetest.NewServer(w.t, n.mux)
	w.secret("admin", fmt.Sprintf("username: admin, password: %q", adminPassword))
	return n
}

func references(obj object) (keys []string) {
	if name, ok := obj["contentSelector"].(string); ok {
		keys = append(keys, "content-selectors/"+name)
	}
	privileges, _ := obj["privileges"].([]any)
	for _, name := range privileges {
		keys = append(keys, fmt.Sprint("privileges/", name))
	}
	return keys
}

func (n *nexus) serve(r *http.Request, body []byte) (int, any) {
	var given object
	_ = json.Unmarshal(body, &given)
	collection := strings.Split(r.URL.Path, "/")[5]
	key := collection + "/" + r.PathValue("name")
	if r.Method == http.MethodPost {
		key = fmt.Sprint(collection, "/", given["name"])
	}
	stored := n.objects[key]
	switch {
	case slices.ContainsFunc(references(given), func(key string) bool { return n.objects[key] == nil }), r.Method == http.MethodPost && stored != nil:
		return http.StatusBadRequest, []object{{"id": "*", "message": "invalid"}}
	case r.Method == http.MethodPost:
		if n.objects[key] = given; collection == "roles" {
			given["roles"], given["source"] = []any{}, "default"
		}
		return http.StatusCreated, nil
	case stored == nil:
		return http.StatusNotFound, nil
	case r.Method == http.MethodGet:
		return http.StatusOK, stored
	case r.Method == http.MethodPut:
		maps.Copy(stored, given)
		return http.StatusNoContent, nil
	}
	for _, other := range n.objects {
		if slices.Contains(references(other), key) {
			return http.StatusBadRequest, []object{{"id": "*", "message": "in use"}}
		}
	}
	delete(n.objects, key)
	return http.StatusNoContent, nil
}

// state gives what each object grants.
func (n *nexus) state() map[string]string {
	n.Lock()
	defer n.Unlock()
	state := map[string]string{}
	for key, obj := range n.objects {
		for _, field := range []string{"expression", "contentSelector", "actions", "privileges"} {
			if obj[field] != nil {
				state[key] += fmt.Sprint(obj[field])
			}
		}
	}
	return state
}
