import { runApp } from '@beachhead/core';
import { templateResolver } from './index.ts';

runApp(templateResolver);
