# The 42 titanic models of the benchmark. ../README.md explains the fields and gives the credit.

TM-XGB1:
  family: XGB
  origin: kaggle
  kernel: introduction-to-ensembling-stacking-in-python
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier, max_depth: 4, min_child_weight: 2, gamma: 0.9, subsample: 0.8, colsample_bytree: 0.8}

TM-XGB2:
  family: XGB
  origin: kaggle
  kernel: eda-to-prediction-dietanic
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: XGBClassifier, n_estimators: 900, learning_rate: 0.1}

TM-XGB3:
  family: XGB
  origin: kaggle
  kernel: a-statistical-analysis-ml-workflow-of-titanic
  inputs: {encoding: onehot}
  estimator: {class: XGBClassifier}

TM-XGB4:
  family: XGB
  origin: kaggle
  kernel: pytanic
  inputs: {encoding: ordinal, drop: [fare, embarked, title]}
  estimator: {class: XGBClassifier, n_estimators: 500, max_depth: 2, subsample: 0.5, learning_rate: 0.1}

TM-XGB5:
  family: XGB
  origin: kaggle
  kernel: titanic-a-complete-approach-for-data-scientists
  uncertain: true
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: XGBClassifier}

TM-XGB6:
  family: XGB
  origin: kaggle
  kernel: titanic-project-example
  inputs: {encoding: onehot, drop: [family_size]}
  estimator: {class: XGBClassifier, n_estimators: 500, learning_rate: 0.5, colsample_bytree: 0.85, gamma: 1,
    min_child_weight: 0.01, reg_alpha: 1, reg_lambda: 10, subsample: 0.65}

TM-ADB1:
  family: ADB
  origin: kaggle
  kernel: titanic-top-4-with-ensemble-modeling
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, estimator: {class: DecisionTreeClassifier, criterion: entropy,
      splitter: random, max_depth: 1}, n_estimators: 100, learning_rate: 0.3}

TM-ADB2:
  family: ADB
  origin: kaggle
  kernel: eda-to-prediction-dietanic
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 200, learning_rate: 0.1}

TM-ADB3:
  family: ADB
  origin: kaggle
  kernel: a-statistical-analysis-ml-workflow-of-titanic
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100, learning_rate: 0.1}

TM-ADB4:
  family: ADB
  origin: kaggle
  kernel: titanic-best-working-classifier
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

TM-ADB5:
  family: ADB
  origin: kaggle
  kernel: titanic-survival-prediction-end-to-end-ml-pipeline
  inputs: {encoding: ordinal, scaled: true}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100, learning_rate: 0.1}

TM-ADB6:
  family: ADB
  origin: kaggle
  kernel: a-comprehensive-guide-to-titanic-machine-learning
  uncertain: true
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 250, learning_rate: 0.1}

TM-GBC1:
  family: GBC
  origin: kaggle
  kernel: introduction-to-ensembling-stacking-in-python
  inputs: {encoding: ordinal}
  estimator: {class: GradientBoostingClassifier, n_estimators: 500, max_depth: 5, min_samples_leaf: 2}

TM-GBC2:
  family: GBC
  origin: kaggle
  kernel: a-data-science-framework-to-achieve-99-accuracy
  inputs: {encoding: onehot, drop: [title, deck, family_size]}
  estimator: {class: GradientBoostingClassifier}

TM-GBC3:
  family: GBC
  origin: kaggle
  kernel: titanic-top-4-with-ensemble-modeling
  inputs: {encoding: onehot}
  estimator: {class: GradientBoostingClassifier, n_estimators: 300, max_depth: 4, max_features: 0.3, min_samples_leaf: 100}

TM-GBC4:
  family: GBC
  origin: kaggle
  kernel: eda-to-prediction-dietanic
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: GradientBoostingClassifier, n_estimators: 500}

TM-GBC5:
  family: GBC
  origin: kaggle
  kernel: a-statistical-analysis-ml-workflow-of-titanic
  inputs: {encoding: onehot}
  estimator: {class: GradientBoostingClassifier}

TM-GBC6:
  family: GBC
  origin: kaggle
  kernel: titanic-best-working-classifier
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: GradientBoostingClassifier}

TM-RF1:
  family: RF
  origin: kaggle
  kernel: titanic-data-science-solutions
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: RandomForestClassifier}

TM-RF2:
  family: RF
  origin: kaggle
  kernel: titanic-tutorial
  inputs: {encoding: ordinal, drop: [age, fare, embarked, title, deck, family_size]}
  estimator: {class: RandomForestClassifier, max_depth: 5}

TM-RF3:
  family: RF
  origin: kaggle
  kernel: introduction-to-ensembling-stacking-in-python
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier, n_estimators: 500, max_depth: 6, min_samples_leaf: 2}

TM-RF4:
  family: RF
  origin: kaggle
  kernel: a-data-science-framework-to-achieve-99-accuracy
  inputs: {encoding: onehot, drop: [title, deck, family_size]}
  estimator: {class: RandomForestClassifier}

TM-RF5:
  family: RF
  origin: kaggle
  kernel: titanic-top-4-with-ensemble-modeling
  inputs: {encoding: onehot}
  estimator: {class: RandomForestClassifier, n_estimators: 300, bootstrap: false, max_features: 3, min_samples_leaf: 3,
    min_samples_split: 3}

TM-RF6:
  family: RF
  origin: kaggle
  kernel: eda-to-prediction-dietanic
  inputs: {encoding: ordinal, drop: [deck]}
  estimator: {class: RandomForestClassifier}

TM-ET1:
  family: ET
  origin: kaggle
  kernel: introduction-to-ensembling-stacking-in-python
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier, n_estimators: 500, max_depth: 8, min_samples_leaf: 2}

TM-ET2:
  family: ET
  origin: kaggle
  kernel: titanic-top-4-with-ensemble-modeling
  inputs: {encoding: onehot}
  estimator: {class: ExtraTreesClassifier, max_features: 3, min_samples_leaf: 3, min_samples_split: 3}

TM-ET3:
  family: ET
  origin: kaggle
  kernel: a-statistical-analysis-ml-workflow-of-titanic
  original_quirks: [groups swapped]
  inputs: {encoding: onehot}
  estimator: {class: ExtraTreesClassifier}

TM-ET4:
  family: ET
  origin: kaggle
  kernel: a-comprehensive-guide-to-titanic-machine-learning
  uncertain: true
  inputs: {encoding: onehot}
  estimator: {class: ExtraTreesClassifier, max_features: 3, min_samples_leaf: 3, min_samples_split: 3}

TM-ET5:
  family: ET
  origin: kaggle
  kernel: top-3-efficient-ensembling-in-few-lines-of-code
  uncertain: true
  inputs: {encoding: onehot, drop: [title]}
  estimator: {class: ExtraTreesClassifier, n_estimators: 18, max_depth: 6}

TM-ET6:
  family: ET
  origin: kaggle
  kernel: titanic-a-step-by-step-intro-to-machine-learning
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier, n_estimators: 600, max_features: 3, min_samples_leaf: 7, min_samples_split: 7}

TM-VT1:
  family: VT
  origin: kaggle
  kernel: titanic-top-4-with-ensemble-modeling
  inputs: {encoding: onehot}
  estimator:
    class: VotingClassifier
    estimators:
      rf: {class: RandomForestClassifier, n_estimators: 300, bootstrap: false, max_features: 3, min_samples_leaf: 3}
      et: {class: ExtraTreesClassifier, max_features: 3, min_samples_leaf: 3}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, C: 10, gamma: 0.01}, ensemble: false}
      adb: {class: RealAdaBoostClassifier, estimator: {class: DecisionTreeClassifier, criterion: entropy},
        n_estimators: 2, learning_rate: 0.3}
      gbc: {class: GradientBoostingClassifier, n_estimators: 300, max_depth: 8, max_features: 0.3, min_samples_leaf: 100}
    voting: soft

TM-VT2:
  family: VT
  origin: kaggle
  kernel: eda-to-prediction-dietanic
  inputs: {encoding: ordinal, drop: [deck]}
  estimator:
    class: VotingClassifier
    estimators:
      knn: {class: KNeighborsClassifier, n_neighbors: 10}
      svc_rbf: {class: CalibratedClassifierCV, estimator: {class: SVC, C: 0.5, gamma: 0.1}, ensemble: false}
      rf: {class: RandomForestClassifier, n_estimators: 500}
      lr: {class: LogisticRegression, C: 0.05}
      dt: {class: DecisionTreeClassifier}
      nb: {class: GaussianNB}
      svc_linear: {class: CalibratedClassifierCV, estimator: {class: SVC, kernel: linear}, ensemble: false}
    voting: soft

TM-VT3:
  family: VT
  origin: kaggle
  kernel: a-statistical-analysis-ml-workflow-of-titanic
  inputs: {encoding: onehot}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression, C: 0.2}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, C: 2, gamma: 0.001}, ensemble: false}
      rf: {class: RandomForestClassifier, n_estimators: 145, criterion: entropy, max_depth: 5}
      gbc: {class: GradientBoostingClassifier}
      dt: {class: DecisionTreeClassifier, max_depth: 6, max_features: 25}
      knn: {class: KNeighborsClassifier, n_neighbors: 7}
      bag: {class: BaggingClassifier, n_estimators: 150}
      adb: {class: RealAdaBoostClassifier, n_estimators: 100, learning_rate: 0.1}
      et: {class: ExtraTreesClassifier}
      nb: {class: GaussianNB}
      gp: {class: GaussianProcessClassifier}
    voting: soft

TM-VT4:
  family: VT
  origin: kaggle
  kernel: titanic-project-example
  inputs: {encoding: onehot, drop: [family_size]}
  estimator:
    class: VotingClassifier
    estimators:
      knn: {class: KNeighborsClassifier, n_neighbors: 7}
      rf: {class: RandomForestClassifier, n_estimators: 550, max_depth: 15, max_features: 10, min_samples_leaf: 3}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: 0.1}, ensemble: false}
      xgb: {class: XGBClassifier, n_estimators: 500, learning_rate: 0.5, colsample_bytree: 0.85, gamma: 1,
        min_child_weight: 0.01, reg_alpha: 1, reg_lambda: 10, subsample: 0.65}
      lr: {class: LogisticRegression, C: 1.624, l1_ratio: 1, solver: liblinear, max_iter: 2000}
    voting: soft

TM-VT5:
  family: VT
  origin: kaggle
  kernel: titanic-survival-prediction-end-to-end-ml-pipeline
  inputs: {encoding: ordinal, scaled: true}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      rf: {class: RandomForestClassifier, n_estimators: 50, max_depth: 9, min_samples_split: 6, min_samples_leaf: 4}
      adb: {class: RealAdaBoostClassifier}
    voting: soft

TM-VT6:
  family: VT
  origin: kaggle
  kernel: titanic-eda-model-pipeline-keras-nn
  inputs: {encoding: onehot, drop: [deck]}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      xgb: {class: XGBClassifier}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier}
      gbc: {class: GradientBoostingClassifier}
      bag: {class: BaggingClassifier}
      et: {class: ExtraTreesClassifier}
    voting: soft

TM-STK1:
  family: STK
  origin: kaggle
  kernel: titanic-eda-and-feature-engineering
  uncertain: true
  inputs: {encoding: ordinal, drop: [title, family_size]}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression, C: 0.28, l1_ratio: 0.9, solver: saga}
      knn: {class: KNeighborsClassifier, n_neighbors: 7}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: 0.09}, ensemble: false}
      rf: {class: RandomForestClassifier, n_estimators: 300, max_depth: 5, max_features: 0.5, max_samples: 0.9,
        min_samples_split: 8}
      gbc: {class: GradientBoostingClassifier, n_estimators: 500, learning_rate: 0.01, max_features: 0.5,
        subsample: 0.5}
      xgb: {class: XGBClassifier, n_estimators: 400, learning_rate: 0.03, max_depth: 3, colsample_bylevel: 0.7,
        reg_lambda: 15, subsample: 0.5}

TM-STK2:
  family: STK
  origin: kaggle
  kernel: top-1-titanic-solution
  uncertain: true
  inputs: {encoding: onehot, scaled: true}
  estimator:
    class: StackingClassifier
    estimators:
      svc: {class: SVC, C: 5, kernel: poly, degree: 2, gamma: 0.1}
      lr: {class: LogisticRegression, C: 0.2, solver: liblinear}
      xgb: {class: XGBClassifier, learning_rate: 0.1, reg_alpha: 10, reg_lambda: 0.1}

TM-STK3:
  family: STK
  origin: kaggle
  kernel: introduction-to-ensembling-techniques
  uncertain: true
  original_quirks: ['had a CatBoost member, here an LGBMClassifier of its size']
  inputs: {encoding: onehot, drop: [family_size]}
  estimator:
    class: StackingClassifier
    estimators:
      xgb: {class: XGBClassifier}
      lgbm: {class: LGBMClassifier}
      catboost: {class: LGBMClassifier, n_estimators: 1000, learning_rate: 0.01, max_depth: 6, num_leaves: 64}

TM-STK4:
  family: STK
  origin: kaggle
  kernel: stacked-classifier-top-10-on-lb
  inputs: {encoding: ordinal, scaled: true}
  estimator:
    class: StackingClassifier
    estimators:
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, C: 50, gamma: auto}, ensemble: false}
      mlp: {class: MLPClassifier, alpha: 0.1, hidden_layer_sizes: [10, 10, 10], max_iter: 2000}
      nusvc: {class: CalibratedClassifierCV, estimator: {class: NuSVC, nu: 0.25}, ensemble: false}
      rf: {class: RandomForestClassifier, n_estimators: 500, max_depth: 10, min_samples_leaf: 0.005, min_samples_split: 0.005}

TM-STK5:
  family: STK
  origin: kaggle
  kernel: ultimate-titanic-guide-for-beginners
  inputs: {encoding: onehot, drop: [deck]}
  estimator:
    class: StackingClassifier
    estimators:
      rf_1: {class: RandomForestClassifier, n_estimators: 40}
      knn_1: {class: KNeighborsClassifier, n_neighbors: 6}
    final_estimator:
      class: StackingClassifier
      estimators:
        rf_2: {class: RandomForestClassifier, n_estimators: 40}
        xgb_2: {class: XGBClassifier, max_depth: 7, min_child_weight: 3, colsample_bytree: 0.8, subsample: 0.6}
      final_estimator: {class: XGBClassifier}

TM-STK6:
  family: STK
  origin: kaggle
  kernel: titanic-complete-guide-to-top-3
  original_quirks: [features built from labels before the split]
  inputs: {encoding: onehot, scaled: true}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression, C: 0.28, l1_ratio: 0.9, solver: saga}
      knn: {class: KNeighborsClassifier, n_neighbors: 7}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: 0.09}, ensemble: false}
      rf: {class: RandomForestClassifier, n_estimators: 300, max_depth: 5, max_features: 0.5, max_samples: 0.9,
        min_samples_split: 8}
      gbc: {class: GradientBoostingClassifier, n_estimators: 500, learning_rate: 0.01, max_features: 0.5,
        subsample: 0.5}
      xgb: {class: XGBClassifier, n_estimators: 400, learning_rate: 0.03, max_depth: 3, colsample_bylevel: 0.7,
        reg_lambda: 15, subsample: 0.5}
