package tenancy

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// combine merges lists into a new one. A resource that only one of them has is taken as it is.
func combine(lists []corev1.ResourceList, merge func(a, b resource.Quantity) resource.Quantity) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, list := range lists {
		for key, amount := range list {
			// Arithmetic may convert its operands in place, and these are shared.
			amount = amount.DeepCopy()
			if before, ok := all[key]; ok {
				amount = merge(before, amount)
			}
			all[key] = amount
		}
	}
	return all
}

// Sum adds lists up.
func Sum(lists ...corev1.ResourceList) corev1.ResourceList {
	return combine(lists, func(a, b resource.Quantity) resource.Quantity {
		a.Add(b)
		return a
	})
}

// Most takes the greatest amount of each resource.
func Most(lists ...corev1.ResourceList) corev1.ResourceList {
	return combine(lists, func(a, b resource.Quantity) resource.Quantity {
		if a.Cmp(b) < 0 {
			return b
		}
		return a
	})
}

// Least takes the smallest amount of each resource, among the lists that have it.
func Least(lists ...corev1.ResourceList) corev1.ResourceList {
	return combine(lists, func(a, b resource.Quantity) resource.Quantity {
		if a.Cmp(b) > 0 {
			return b
		}
		return a
	})
}

// Less is what remains of each resource of a after b, and never below zero.
func Less(a, b corev1.ResourceList) corev1.ResourceList {
	rest := Sum(a)
	for key, amount := range rest {
		if amount.Sub(b[key].DeepCopy()); amount.Sign() < 0 {
			amount.Set(0)
		}
		rest[key] = amount
	}
	return rest
}

// Excess is by how much a is over b, for the resources in which it is.
func Excess(a, b corev1.ResourceList) corev1.ResourceList {
	excess := Less(a, b)
	for key, amount := range excess {
		if amount.IsZero() {
			delete(excess, key)
		}
	}
	return excess
}

// Only keeps the resources that keys has.
func Only(list, keys corev1.ResourceList) corev1.ResourceList {
	kept := Sum(list)
	for key := range kept {
		if !has(keys, key) {
			delete(kept, key)
		}
	}
	return kept
}
