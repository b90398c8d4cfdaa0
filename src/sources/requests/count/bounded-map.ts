/**
 * Rows by key, up to a limit. When it is full, the lighter half of its older half goes. So a new row has time to grow,
 * however heavy those before it are.
 */
export class BoundedMap<Row, Key = string> {
  readonly rows = new Map<Key, Row>();
  hasDropped = false;
  /** A row that weighed 1 or more was dropped. Weights are scaled so that lighter rows make no fault alone. */
  hasDroppedHeavy = false;

  constructor(
    private readonly limit: number,
    private readonly weigh: (row: Row) => number,
    private readonly onDrop?: (row: Row, key: Key) => void,
  ) {}

  at(key: Key, create: () => Row): Row {
    const known = this.rows.get(key);
    if (known) return known;
    if (this.rows.size >= this.limit) this.makeRoom();
    const row = create();
    this.rows.set(key, row);
    return row;
  }

  /** By their content, so that the order of the input does not show. */
  sorted(isWanted: (row: Row) => boolean = () => true): Row[] {
    const wanted = [...this.rows.values()].filter(isWanted).map((row) => ({ row, text: JSON.stringify(row) }));
    return wanted.sort((a, b) => (a.text < b.text ? -1 : 1)).map(({ row }) => row);
  }

  private makeRoom(): void {
    const older = [...this.rows].slice(0, this.limit / 2).map(([key, row]) => ({ key, row, weight: this.weigh(row) }));
    const lighter = older.sort((a, b) => a.weight - b.weight).slice(0, this.limit / 4);
    this.hasDropped = true;
    for (const { key, row, weight } of lighter) {
      this.rows.delete(key);
      this.hasDroppedHeavy ||= weight >= 1;
      this.onDrop?.(row, key);
    }
  }
}

export function addCounts<Counts extends Record<string, number>>(total: Counts, more: Counts): void {
  for (const field in more) (total[field] as number) += more[field] as number;
}
