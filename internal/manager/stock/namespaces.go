package stock

// This file has what the guard does for opt-in namespaces.

// Impose holds back, everywhere, those of the guard's controllers that can run in opt-in namespaces.
// It takes the place of the last hold that was imposed, so the zero Hold ends that.
func (g *Guard) Impose(hold Hold) {
	if g.imposedHold() != hold {
		g.note(func(s *sightings) { s.imposed = hold })
	}
}

func (g *Guard) imposedHold() Hold {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.seen.imposed
}

// ForgetWrites ends the holds that stock's writes in a namespace have caused.
func (g *Guard) ForgetWrites(namespace string) {
	g.note(func(s *sightings) {
		for _, writes := range s.writes {
			delete(writes, namespace)
		}
	})
}
