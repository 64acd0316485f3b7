import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import {
  memo,
  useLayoutEffect,
  useRef,
  useState,
  type CSSProperties,
  type JSX,
  type KeyboardEvent,
  type MouseEvent,
} from 'react';
import type { Cell, Row } from '../../protocol.ts';
import { lookOf, Status } from '../parts/marks.tsx';
import { addressOf, go } from '../state/address.ts';

interface GridProps {
  rows: Row[];
  addOns: string[];
  withNamespaces: boolean;
}

/** The focused cell. The row is kept by key, since rows move as their state changes. Column 0 is the cluster's name. */
interface Cursor {
  key?: string;
  column: number;
}

/** Must match the row height in page.css. */
const ROW_HEIGHT = 38;
const PAGE = 10;

/** Clusters by add-ons. Only the rows in view are drawn, and the whole grid is one stop of the Tab key. */
export function Grid({ rows, addOns, withNamespaces }: GridProps): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState<Cursor>({ column: 0 });
  const at = Math.max(
    rows.findIndex(({ key }) => key === cursor.key),
    0,
  );
  const column = Math.min(cursor.column, addOns.length);
  const columns = JSON.stringify(addOns);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    // The focused row is always rendered, wherever the grid is scrolled to.
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), at])].sort((a, b) => a - b),
  });

  const moved = useRef(false);
  useLayoutEffect(() => {
    if (!moved.current) return;
    moved.current = false;
    const cell = scroller.current?.querySelector<HTMLElement>('[tabindex="0"]');
    cell?.focus({ preventScroll: true });
    cell?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [cursor]);

  function open(row: Row | undefined, index: number): void {
    const service = row?.cells.find(([name]) => name === addOns[index - 1])?.[0];
    if (row && (index === 0 || service !== undefined)) go(addressOf({ cluster: row.key, service }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const far = event.ctrlKey || event.metaKey;
    const moves: Record<string, [down: number, right: number]> = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-PAGE, 0],
      PageDown: [PAGE, 0],
      Home: far ? [-Infinity, 0] : [0, -Infinity],
      End: far ? [Infinity, 0] : [0, Infinity],
    };
    const move = event.altKey ? undefined : moves[event.key];
    if (!move && event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    if (!move) return open(rows[at], column);
    moved.current = true;
    setCursor({
      key: rows[within(at + move[0], rows.length - 1)]?.key,
      column: within(column + move[1], addOns.length),
    });
  }

  function onClick({ target }: MouseEvent): void {
    const cell = (target as Element).closest('[aria-colindex]');
    const row = rows[Number(cell?.parentElement?.ariaRowIndex) - 2];
    const index = Number(cell?.ariaColIndex) - 1;
    if (!row) return;
    setCursor({ key: row.key, column: index });
    open(row, index);
  }

  return (
    <div
      ref={scroller}
      className="grid"
      role="grid"
      aria-label="Clusters by add-ons"
      aria-rowcount={rows.length + 1}
      style={{ '--add-ons': Math.max(addOns.length, 1) } as CSSProperties}
      {...{ onKeyDown, onClick }}
    >
      <div className="grid-row" role="row" aria-rowindex={1}>
        <div role="columnheader">Cluster</div>
        {addOns.map((name) => (
          <div key={name} role="columnheader" title={name}>
            <span>{name}</span>
          </div>
        ))}
      </div>
      <div role="rowgroup" style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index }) => {
          const row = rows[index];
          const focus = index === at ? column : undefined;
          return row && <GridRow key={row.key} {...{ row, index, focus, withNamespaces }} addOns={columns} />;
        })}
      </div>
    </div>
  );
}

interface RowProps {
  row: Row;
  index: number;
  /** As JSON, so that equal lists compare equal. */
  addOns: string;
  focus?: number;
  withNamespaces: boolean;
}

const GridRow = memo(function GridRow({ row, index, addOns, focus, withNamespaces }: RowProps): JSX.Element {
  const cells = new Map(row.cells);
  const [namespace, name] = row.key.split('/');
  const place = (column: number): object => ({ 'aria-colindex': column + 1, tabIndex: focus === column ? 0 : -1 });
  return (
    <div className="grid-row" role="row" aria-rowindex={index + 2} style={{ top: index * ROW_HEIGHT }}>
      <div role="rowheader" title={row.key} aria-label={`${row.key}: ${lookOf(row.mark).word}`} {...place(0)}>
        <span>
          {withNamespaces && <span className="dim">{namespace}/</span>}
          {name}
        </span>
        <Status state={row.mark} />
      </div>
      {(JSON.parse(addOns) as string[]).map((addOn, column) => {
        const cell = cells.get(addOn);
        const label = `${addOn} on ${row.key}: ${cell ? wordsFor(cell) : 'not asked for'}`;
        return (
          <div
            key={addOn}
            role="gridcell"
            aria-label={label}
            title={label}
            data-tone={cell && lookOf(cell.mark).tone}
            {...place(column + 1)}
          >
            {cell && <CellContent {...cell} />}
          </div>
        );
      })}
    </div>
  );
});

function CellContent({ mark, version }: Cell): JSX.Element {
  const { word, Icon } = lookOf(mark);
  return (
    <>
      <Icon size={15} aria-hidden />
      <span>
        {mark !== 'Ready' && <strong>{word} </strong>}
        {version ?? (mark === 'Ready' && word)}
      </span>
    </>
  );
}

function wordsFor({ mark, version, reason }: Cell): string {
  return [lookOf(mark).word, reason !== mark && reason, version && `runs ${version}`].filter(Boolean).join(', ');
}

function within(index: number, last: number): number {
  return Math.max(0, Math.min(index, last));
}
