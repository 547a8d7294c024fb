package dev.verbena.sdp.channel;

import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A view of a set to which nothing can be added. */
final class RemoveOnly<E> extends AbstractSet<E> {
  private final Set<E> set;

  RemoveOnly(Set<E> set) {
    this.set = set;
  }

  @Override
  public Iterator<E> iterator() {
    return set.iterator();
  }

  @Override
  public int size() {
    return set.size();
  }

  @Override
  public boolean contains(@Nullable Object element) {
    return set.contains(element);
  }

  @Override
  public boolean remove(@Nullable Object element) {
    return set.remove(element);
  }

  @Override
  public void clear() {
    set.clear();
  }
}
