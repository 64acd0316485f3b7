import { runApp } from '@beachhead/core';
import { sourceFetcher } from './index.ts';

runApp(sourceFetcher);
