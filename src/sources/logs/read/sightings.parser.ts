import { type BlockParser, scriptFor } from '../../input/block-parser.ts';
import { Page, type PagePlace } from './pages.ts';
import { Finder, type Sighting } from './sightings.ts';

export interface PageSetting extends PagePlace {
  /** A date close to those of the page, for times without a year. */
  near: number;
}

const finder = new Finder();

/** Finds the troubles in one page. */
export const parser: BlockParser<Sighting[], PageSetting> = {
  parse: (bytes, setting) => finder.sightingsIn(new Page(bytes, setting), setting.near),
  workerScript: scriptFor(import.meta.url),
};
